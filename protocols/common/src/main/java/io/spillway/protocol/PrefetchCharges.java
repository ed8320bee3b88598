package io.spillway.protocol;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * What one consumer's prefetched messages, or one browser's page, hold of the budgets for
 * deliveries. Room is reserved by exact size before a message is read. Used by one thread at a
 * time.
 */
public final class PrefetchCharges {
  /** What a prefetched message and its frame take beside the message's bytes. */
  private static final int OVERHEAD_BYTES = 256;

  private final OutboundAccount account;

  /** The cost of each prefetched message, oldest first. */
  private final Deque<Long> costs = new ArrayDeque<>(1);

  private long reservedCost;

  public PrefetchCharges(OutboundAccount account) {
    this.account = account;
  }

  public static long costOf(long messageBytes) {
    return messageBytes + OVERHEAD_BYTES;
  }

  /** Reserves room for what is about to be read, if that can be had at once. */
  public boolean tryReserve(long messageBytes) {
    long cost = costOf(messageBytes);
    if (cost > reservedCost) {
      releaseReserved();
      reservedCost = account.shareFor(cost).tryAcquire(cost) ? cost : 0;
    }
    return reservedCost >= cost;
  }

  /** Takes over room that the account has been granted. */
  public void adoptReservation(long cost) {
    releaseReserved();
    reservedCost = cost;
  }

  public void releaseReserved() {
    account.shareFor(reservedCost).release(reservedCost);
    reservedCost = 0;
  }

  /** Spends the reservation on a message that is being sent. */
  public void charge(long messageBytes) {
    long cost = costOf(messageBytes);
    if (cost != reservedCost) {
      account.shareFor(cost).release(-cost);
      releaseReserved();
    }
    reservedCost = 0;
    costs.add(cost);
  }

  /** Ends the charges for up to so many of the oldest messages. */
  public void release(int count) {
    long small = 0;
    long large = 0;
    for (int i = 0; i < count && !costs.isEmpty(); i++) {
      long cost = costs.remove();
      if (OutboundAccount.isLarge(cost)) {
        large += cost;
      } else {
        small += cost;
      }
    }
    account.releaseDeliveries(small, large);
  }

  public void releaseAll() {
    releaseReserved();
    release(costs.size());
  }
}
