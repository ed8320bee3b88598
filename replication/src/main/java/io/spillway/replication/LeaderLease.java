package io.spillway.replication;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * The time during which no other node can have been elected. A majority has heard from this leader
 * since it proposed its last committed entry, and none of them votes for another until an election
 * timeout later. A fifth of that is left for clocks that run at different rates.
 */
final class LeaderLease {
  private final long lengthNanos;
  private final LongSupplier clock;
  private volatile long endNanos;
  private volatile boolean revoked;

  /** Takes a clock of nanoseconds that never goes back, and runs on while the process is paused. */
  LeaderLease(Duration electionTimeout, LongSupplier clock) {
    this.lengthNanos = electionTimeout.toNanos() / 5 * 4;
    this.clock = clock;
    this.endNanos = clock.getAsLong();
  }

  boolean isHeld() {
    return !revoked && clock.getAsLong() - endNanos < 0;
  }

  /** Notes that an entry which was proposed at some time has been committed. */
  void renew(long proposedNanos) {
    endNanos = proposedNanos + lengthNanos;
  }

  /** Ends the lease for good. A successor that is named by the leader does not wait for it. */
  void revoke() {
    revoked = true;
  }
}
