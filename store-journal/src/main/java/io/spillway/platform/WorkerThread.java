package io.spillway.platform;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one worker's steps on a daemon thread. A step that fails is tried again. */
final class WorkerThread implements Scheduler.Worker {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerThread.class);
  private static final long RETRY_MILLIS = 1000;
  private static final long LONGEST_SLEEP_MILLIS = TimeUnit.DAYS.toMillis(1);
  private static final long REPORT_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long NEVER = Long.MAX_VALUE;

  private final long originNanos = System.nanoTime();
  private final AtomicLong dueNanos = new AtomicLong(NEVER);
  private final Scheduler.Step step;
  private final Thread thread;
  private volatile boolean closed;
  private @Nullable Class<?> lastReported; // Owned by the thread.
  private long quietUntilNanos; // Likewise.

  private WorkerThread(String name, Scheduler.Step step) {
    this.step = step;
    // Inheriting thread-locals or a context loader would pin the application that started us.
    this.thread = new Thread(null, this::run, name, 0, false);
    thread.setContextClassLoader(WorkerThread.class.getClassLoader());
    thread.setDaemon(true);
  }

  static Scheduler.Worker start(String name, Scheduler.Step step) {
    var worker = new WorkerThread(name, step);
    worker.thread.start();
    return worker;
  }

  @Override
  public void wakeWithin(long millis) {
    if (bringForward(millis)) {
      LockSupport.unpark(thread);
    }
  }

  private boolean bringForward(long millis) {
    if (millis == Scheduler.UNTIL_WOKEN) {
      return false;
    }
    long due = nowNanos() + TimeUnit.MILLISECONDS.toNanos(Math.min(millis, LONGEST_SLEEP_MILLIS));
    return due < dueNanos.get() && due < dueNanos.getAndAccumulate(due, Math::min);
  }

  private long nowNanos() {
    return System.nanoTime() - originNanos;
  }

  private void run() {
    while (!closed) {
      long remainingNanos = dueNanos.get() - nowNanos();
      if (remainingNanos > 0) {
        LockSupport.parkNanos(this, remainingNanos);
        Thread.interrupted(); // Only close() ends a worker, and a set flag would make it spin.
        continue;
      }
      dueNanos.set(NEVER);
      try {
        bringForward(step.run());
      } catch (RuntimeException | Error e) {
        // If this thread ended, whoever depends on its work would wait for ever.
        bringForward(RETRY_MILLIS);
        report(e);
      }
    }
  }

  private void report(Throwable failure) {
    if (nowNanos() < quietUntilNanos && failure.getClass().equals(lastReported)) {
      return;
    }
    try {
      LOG.error("{} failed and will try again", thread.getName(), failure);
      lastReported = failure.getClass();
      quietUntilNanos = nowNanos() + REPORT_PERIOD_NANOS;
    } catch (OutOfMemoryError e) {
      lastReported = null; // There was no heap to log it with. The next failure tries again.
    }
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    boolean interrupted = false;
    while (thread.isAlive() && !thread.equals(Thread.currentThread())) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
