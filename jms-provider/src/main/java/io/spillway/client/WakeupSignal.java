package io.spillway.client;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Wakes threads that wait for work. A thread reads {@link #count}, checks for work, and then waits
 * for the count to change, so no wake-up is lost in between. Nothing is called under this class's
 * lock, so the broker may raise the signal while it holds its own locks.
 */
final class WakeupSignal {
  static final long FOREVER = Long.MAX_VALUE;

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition raised = lock.newCondition();
  private final AtomicInteger count = new AtomicInteger();

  int count() {
    return count.get();
  }

  void raise() {
    count.incrementAndGet();
    lock.lock();
    try {
      raised.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Waits until the count is no longer {@code seen}, or the time is up. */
  void await(int seen, long timeoutNanos) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      long leftNanos = timeoutNanos;
      while (count.get() == seen && leftNanos > 0) {
        if (timeoutNanos == FOREVER) {
          raised.await();
        } else {
          leftNanos = raised.awaitNanos(leftNanos);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** As {@link #await}, for the provider's own threads, which treat an interrupt as a wake-up. */
  void idle(int seen, long timeoutNanos) {
    try {
      await(seen, timeoutNanos);
    } catch (InterruptedException e) {
      // The caller checks its own state to decide whether to stop.
    }
  }
}
