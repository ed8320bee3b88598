package io.spillway.replication;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Tells whether a follower keeps up with its leader. That goes by time and not by a count of
 * entries, since one entry may stand for a few bytes or for gigabytes. Thread-safe.
 */
final class FollowerLag {
  /** A leader is heard from more than once in each election timeout, even when it is idle. */
  private static final int MAX_LAG_IN_ELECTION_TIMEOUTS = 5;

  private final LongSupplier appliedIndex;
  private final LongSupplier clockNanos;
  private final long maxLagNanos;

  /** The commit index that the follower is working towards; -1 until a leader is heard. */
  private long targetIndex = -1;

  private long targetHeardNanos;

  /** The follower has applied all that had been committed by this time. */
  private long currentAsOfNanos;

  FollowerLag(LongSupplier appliedIndex, LongSupplier clockNanos, Duration electionTimeout) {
    this.appliedIndex = appliedIndex;
    this.clockNanos = clockNanos;
    this.maxLagNanos = MAX_LAG_IN_ELECTION_TIMEOUTS * electionTimeout.toNanos();
    this.currentAsOfNanos = clockNanos.getAsLong() - maxLagNanos;
  }

  synchronized void leaderHasCommitted(long index) {
    if (targetIndex < 0 || reachTarget()) {
      targetIndex = index;
      targetHeardNanos = clockNanos.getAsLong();
    }
  }

  synchronized boolean hasCaughtUp() {
    reachTarget();
    return clockNanos.getAsLong() - currentAsOfNanos < maxLagNanos;
  }

  private boolean reachTarget() {
    boolean reached = targetIndex >= 0 && appliedIndex.getAsLong() >= targetIndex;
    if (reached) {
      currentAsOfNanos = targetHeardNanos;
    }
    return reached;
  }
}
