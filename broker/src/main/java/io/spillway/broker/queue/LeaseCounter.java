package io.spillway.broker.queue;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * Counts the leases that senders take on one queue, from finding it until their commit is
 * submitted. What is sent to a deleted queue is dropped, so whoever deletes a queue for being empty
 * first takes a {@link #mark}, then waits for the submitted commits, and then calls {@link
 * #retire}. It takes no lock.
 */
public final class LeaseCounter {
  private static final AtomicLongFieldUpdater<LeaseCounter> BEGUN =
      AtomicLongFieldUpdater.newUpdater(LeaseCounter.class, "begun");
  private static final AtomicLongFieldUpdater<LeaseCounter> ENDED =
      AtomicLongFieldUpdater.newUpdater(LeaseCounter.class, "ended");

  /** Negative once the queue is retired. */
  private volatile long begun;

  private volatile long ended;

  LeaseCounter() {}

  /** Begins a lease. Returns false if the queue is being deleted, and must be looked up again. */
  public boolean begin() {
    return BEGUN.getAndIncrement(this) >= 0;
  }

  public void end() {
    ENDED.incrementAndGet(this);
  }

  public long mark() {
    return ended;
  }

  /** Tells whether no lease was held at a mark, and none has begun since. */
  public boolean isUnusedSince(long mark) {
    return begun == mark;
  }

  /** Refuses all further leases if {@link #isUnusedSince} holds, and tells whether it does. */
  public boolean retire(long mark) {
    return BEGUN.compareAndSet(this, mark, Long.MIN_VALUE);
  }
}
