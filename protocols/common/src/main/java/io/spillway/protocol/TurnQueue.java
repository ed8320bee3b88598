package io.spillway.protocol;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs sessions' turns in order of arrival, on as few of a pool's threads as can keep up. Waking a
 * thread costs more than most turns do, so a turn waits for a thread that is already awake.
 *
 * <p>That wait is bounded by a maximum delay. A thread that has been in one turn for so long is not
 * waited for, and a watcher adds a thread whenever a turn has been queued for so long. A slow disk
 * or a heavy load therefore still gets the whole pool.
 */
final class TurnQueue implements Executor {
  private record Turn(Runnable task, long queuedAtNanos) {}

  private final Executor pool;
  private final int maxRunners;
  private final long maxDelayNanos;
  private final Thread watcher;

  // These are guarded by this.
  private final Queue<Turn> turns = new ArrayDeque<>();
  private final List<Runner> runners = new ArrayList<>();
  private boolean watching;
  private boolean turnHasWaited;
  private boolean closed;

  TurnQueue(Executor pool, int maxRunners, long maxDelayNanos, ThreadFactory watcherThread) {
    this.pool = pool;
    this.maxRunners = maxRunners;
    this.maxDelayNanos = maxDelayNanos;
    this.watcher = watcherThread.newThread(this::watch);
    watcher.start();
  }

  @Override
  public void execute(Runnable task) {
    queue(task, /* lazy= */ false);
  }

  /** Queues a turn that wakes no thread before the maximum delay, even if none is awake. */
  void executeLazily(Runnable task) {
    queue(task, /* lazy= */ true);
  }

  private void queue(Runnable task, boolean lazy) {
    long now = System.nanoTime();
    Runner added = null;
    boolean wakesWatcher = false;
    synchronized (this) {
      turns.add(new Turn(task, now));
      if (lazy || isAnyRunnerBrisk(now)) {
        turnHasWaited = true;
        wakesWatcher = !watching;
        watching = true;
      } else {
        added = addRunner(now);
      }
    }
    if (added != null) {
      pool.execute(added);
    } else if (wakesWatcher) {
      LockSupport.unpark(watcher);
    }
  }

  private boolean isAnyRunnerBrisk(long now) {
    for (int i = 0; i < runners.size(); i++) {
      if (now - runners.get(i).busySinceNanos < maxDelayNanos) {
        return true;
      }
    }
    return false;
  }

  /** Returns null if every thread is in use. */
  private @Nullable Runner addRunner(long now) {
    if (runners.size() == maxRunners) {
      return null;
    }
    var runner = new Runner(now);
    runners.add(runner);
    return runner;
  }

  /** It goes on checking while turns keep waiting, which is cheaper than being woken for each. */
  private void watch() {
    while (true) {
      long now = System.nanoTime();
      long pauseNanos = maxDelayNanos;
      Runner added = null;
      synchronized (this) {
        if (closed) {
          return;
        }
        Turn first = turns.peek();
        watching = turnHasWaited || first != null;
        turnHasWaited = false;
        if (!watching) {
          pauseNanos = Long.MAX_VALUE;
        } else if (first != null && now - first.queuedAtNanos() >= maxDelayNanos) {
          added = addRunner(now);
        } else if (first != null) {
          pauseNanos = first.queuedAtNanos() + maxDelayNanos - now;
        }
      }
      if (added != null) {
        pool.execute(added);
      }
      LockSupport.parkNanos(this, pauseNanos);
    }
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    LockSupport.unpark(watcher);
  }

  /** Takes turns on one of the pool's threads until there are none. */
  private final class Runner implements Runnable {
    private long busySinceNanos; // Guarded by the queue.

    Runner(long now) {
      busySinceNanos = now;
    }

    @Override
    public void run() {
      for (Turn turn = next(); turn != null; turn = next()) {
        try {
          turn.task().run();
        } catch (RuntimeException | Error e) {
          Thread thread = Thread.currentThread();
          thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
        }
      }
    }

    private @Nullable Turn next() {
      long now = System.nanoTime();
      synchronized (TurnQueue.this) {
        busySinceNanos = now;
        Turn turn = turns.poll();
        if (turn == null) {
          runners.remove(this);
        }
        return turn;
      }
    }
  }
}
