package io.spillway.remote;

import io.spillway.link.Uninterruptibly;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory budget for prefetched messages, shared by all connections in this JVM. A reader thread
 * waits for room before it reads a message. The wait is short, because unused prefetched messages
 * return to the broker. Safe for several threads.
 */
final class PrefetchMemory {
  static final PrefetchMemory SHARED = new PrefetchMemory(Runtime.getRuntime().maxMemory() / 8);

  /** The memory that a prefetched message takes beside its bytes. */
  private static final int OVERHEAD_BYTES = 128;

  /** A connection that stalls in mid-message must not keep the others from their heartbeats. */
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long limit;

  /** A waiting reader resumes only at this level, so that it does not wait for each message. */
  private final long resumeBytes;

  private final AtomicLong used = new AtomicLong();
  private volatile int waiters; // Changed under the monitor.

  private PrefetchMemory(long limit) {
    this.limit = limit;
    this.resumeBytes = limit / 4 * 3;
  }

  /**
   * Charges for a message if it fits. A message over the whole budget fits if nothing else is held.
   */
  boolean tryCharge(int messageBytes) {
    long cost = (long) messageBytes + OVERHEAD_BYTES;
    for (long now = used.get(); now == 0 || now + cost <= limit; now = used.get()) {
      if (used.compareAndSet(now, now + cost)) {
        return true;
      }
    }
    return false;
  }

  synchronized void awaitAndCharge(int messageBytes) {
    waiters = waiters + 1;
    long levelBytes = Math.max(0, Math.min(resumeBytes, limit - messageBytes - OVERHEAD_BYTES));
    Uninterruptibly.await(this, () -> used.get() <= levelBytes, MAX_WAIT_NANOS);
    waiters = waiters - 1;
    charge(messageBytes);
  }

  /** Charges for a message even if that exceeds the budget. */
  void charge(int messageBytes) {
    used.addAndGet((long) messageBytes + OVERHEAD_BYTES);
  }

  void release(int messageBytes) {
    if (used.addAndGet(-((long) messageBytes + OVERHEAD_BYTES)) <= resumeBytes && waiters > 0) {
      synchronized (this) {
        notifyAll();
      }
    }
  }
}
