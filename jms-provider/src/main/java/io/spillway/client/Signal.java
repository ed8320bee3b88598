package io.spillway.client;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Tells waiting threads to look again. A thread reads {@link #count}, looks for work, and waits for
 * the count to move on, so no wake-up is lost in between. Nothing is called under its lock, so the
 * broker may raise it under its own.
 */
final class Signal {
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

  /** Waits on one of the provider's own threads, for which an interrupt is one more wake-up. */
  void idle(int seen, long timeoutNanos) {
    try {
      await(seen, timeoutNanos);
    } catch (InterruptedException e) {
      // The caller looks at its state again, which alone says whether to stop.
    }
  }
}
