package io.spillway.server.net;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The right to drive a {@link RelayLoop}. Its holder puts it down for each errand, and a watcher
 * picks it up if it lies there for long. The watcher sleeps while no errands are run.
 */
final class Baton {
  private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final int CHECKS_BEFORE_SLEEP = 20;

  /** Counts each putting down and picking up, so it is odd while the baton lies. */
  private final AtomicLong moves = new AtomicLong();

  private final AtomicInteger overdue = new AtomicInteger();
  private final Thread watcher = Thread.currentThread();
  private volatile boolean watcherSleeps;

  /** Returns the mark by which to pick it up again. */
  long putDown() {
    long mark = moves.incrementAndGet();
    if (watcherSleeps) {
      watcherSleeps = false;
      wakeWatcher();
    }
    return mark;
  }

  /** Tells whether the baton was still there. */
  boolean pickUp(long mark) {
    boolean there = moves.compareAndSet(mark, mark + 1);
    if (!there) {
      overdue.decrementAndGet();
    }
    return there;
  }

  /** Tells whether an errand that lost the baton is still running. */
  boolean isAnyOverdue() {
    return overdue.get() > 0;
  }

  void wakeWatcher() {
    LockSupport.unpark(watcher);
  }

  /**
   * Waits, on the thread that made it, until it has picked up the baton, and returns true, or until
   * a condition holds, which is looked at when the watcher is woken.
   */
  boolean watchUntil(BooleanSupplier over) {
    int quietChecks = 0;
    while (!over.getAsBoolean()) {
      long before = moves.get();
      boolean lying = before % 2 != 0;
      watcherSleeps = !lying && quietChecks >= CHECKS_BEFORE_SLEEP;
      long started = System.nanoTime();
      if (!watcherSleeps) {
        LockSupport.parkNanos(this, CHECK_NANOS);
      } else if (moves.get() == before) {
        LockSupport.park(this);
      }
      if (lying
          && System.nanoTime() - started >= CHECK_NANOS
          && moves.compareAndSet(before, before + 1)) {
        overdue.incrementAndGet();
        return true;
      }
      quietChecks = moves.get() == before ? quietChecks + 1 : 0;
    }
    return false;
  }
}
