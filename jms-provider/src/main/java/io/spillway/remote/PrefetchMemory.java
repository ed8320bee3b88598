package io.spillway.remote;

import io.spillway.link.Uninterruptibly;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The budget for messages that have come from brokers and that the application has yet to be given,
 * over all of this JVM's connections. A reader waits for room before it reads a message. Room comes
 * soon, since a loan that lies unused goes back. Safe for several threads.
 */
final class PrefetchMemory {
  static final PrefetchMemory SHARED = new PrefetchMemory(Runtime.getRuntime().maxMemory() / 8);

  /** What a loan takes beside its message's bytes. */
  private static final int OVERHEAD_BYTES = 128;

  /** A connection that stalls in mid-message must not keep the others from their heartbeats. */
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long limit;

  /** A reader that has had to wait goes on only at this level, so that it seldom has to. */
  private final long resumeBytes;

  private final AtomicLong used = new AtomicLong();
  private volatile int waiters; // Changed under the monitor.

  private PrefetchMemory(long limit) {
    this.limit = limit;
    this.resumeBytes = limit / 4 * 3;
  }

  /** Takes room for a message if there is some. One that is larger than the whole passes alone. */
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

  /** Takes room whether or not there is any. */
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
