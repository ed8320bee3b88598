package io.spillway.broker.flow;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Counts the leases that senders take on one queue, from finding it until their commit is
 * submitted. What is sent to a deleted queue is dropped, so whoever deletes a queue for being empty
 * first takes a {@link #mark}, then waits for the submitted commits, and then calls {@link
 * #retire}. It takes no lock. {@link QueueQuota} extends it, which spares each queue an object.
 */
public abstract class LeaseCounter {
  private static final AtomicIntegerFieldUpdater<LeaseCounter> BEGUN =
      AtomicIntegerFieldUpdater.newUpdater(LeaseCounter.class, "begun");
  private static final AtomicIntegerFieldUpdater<LeaseCounter> ENDED =
      AtomicIntegerFieldUpdater.newUpdater(LeaseCounter.class, "ended");

  /** The lowest bit of {@code begun}. The counts are above it, and may wrap around. */
  private static final int RETIRED = 1;

  private static final int ONE_LEASE = 2;

  private volatile int begun;
  private volatile int ended;

  LeaseCounter() {}

  /** Begins a lease. Returns false if the queue is being deleted, and must be looked up again. */
  public final boolean begin() {
    return (BEGUN.getAndAdd(this, ONE_LEASE) & RETIRED) == 0;
  }

  public final void end() {
    ENDED.addAndGet(this, ONE_LEASE);
  }

  public final int mark() {
    return ended;
  }

  /** Tells whether no lease was held at a mark, and none has begun since. */
  public final boolean isUnusedSince(int mark) {
    return begun == mark;
  }

  /** Refuses all further leases if {@link #isUnusedSince} holds, and tells whether it does. */
  public final boolean retire(int mark) {
    return BEGUN.compareAndSet(this, mark, mark | RETIRED);
  }
}
