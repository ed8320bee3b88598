package io.spillway.replication;

import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The time during which no other node can have been elected. A majority has heard from this leader
 * since it proposed its last committed entry, and none of them votes for another until an election
 * timeout later. A fifth of that is left for clocks that run at different rates.
 */
final class LeaderLease {
  private final Supplier<Duration> electionTimeout;
  private final LongSupplier clock;
  private volatile long endNanos;
  private volatile boolean revoked;

  /**
   * Makes a lease that is not held yet.
   *
   * @param electionTimeout the shortest that any node has
   * @param clock nanoseconds that never go back, and run on while the process is paused
   */
  LeaderLease(Supplier<Duration> electionTimeout, LongSupplier clock) {
    this.electionTimeout = electionTimeout;
    this.clock = clock;
    this.endNanos = clock.getAsLong();
  }

  boolean isHeld() {
    return !revoked && clock.getAsLong() - endNanos < 0;
  }

  /** Notes that an entry which was proposed at some time has been committed. */
  void renew(long proposedNanos) {
    endNanos = proposedNanos + electionTimeout.get().toNanos() / 5 * 4;
  }

  /** Ends the lease for good. A successor that is named by the leader does not wait for it. */
  void revoke() {
    revoked = true;
  }
}
