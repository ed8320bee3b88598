package io.spillway.replication;

import io.spillway.platform.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads that do one long job each, unlike the steps of a {@link Scheduler}. */
final class Threads {
  private Threads() {}

  static Thread start(String name, Runnable job) {
    var thread = new Thread(job, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Waits for a result, and throws its own unchecked exception if it has failed. */
  static <T extends @Nullable Object> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Waits until there is a signal or the time is up. Signals that have piled up count as one. */
  static void awaitSignal(Semaphore signals, long millis) {
    try {
      if (signals.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
        signals.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClusterException("A wait for other nodes was interrupted.", e);
    }
  }

  static void sleep(long millis) {
    awaitSignal(new Semaphore(0), millis);
  }

  static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
