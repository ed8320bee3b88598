package io.spillway.server.net;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * What one consumer's loans, or one browser's page, hold of the budgets for deliveries. Room is
 * reserved by exact size before a message is read. Owned by its session's lane.
 */
final class LoanCharges {
  /** What a loan and its frame take beside the message's bytes. */
  private static final int OVERHEAD_BYTES = 256;

  private final LoanAccount account;

  /** The cost of each loan, oldest first. */
  private final Deque<Long> loans = new ArrayDeque<>(1);

  private long reservedCost;

  LoanCharges(LoanAccount account) {
    this.account = account;
  }

  static long costOf(long messageBytes) {
    return messageBytes + OVERHEAD_BYTES;
  }

  /** Makes sure of room for what is about to be read, if that can be had at once. */
  boolean tryReserve(long messageBytes) {
    long cost = costOf(messageBytes);
    if (cost > reservedCost) {
      releaseReserved();
      reservedCost = account.shareFor(cost).tryAcquire(cost) ? cost : 0;
    }
    return reservedCost >= cost;
  }

  /** Takes over room that has been acquired from the account. */
  void reserved(long cost) {
    releaseReserved();
    reservedCost = cost;
  }

  void releaseReserved() {
    account.shareFor(reservedCost).release(reservedCost);
    reservedCost = 0;
  }

  /** Spends the reservation on a loan. */
  void lent(long messageBytes) {
    long cost = costOf(messageBytes);
    if (cost != reservedCost) {
      account.shareFor(cost).release(-cost);
      releaseReserved();
    }
    reservedCost = 0;
    loans.add(cost);
  }

  /** Ends the charges for up to so many of the oldest loans. */
  void settle(int count) {
    long small = 0;
    long large = 0;
    for (int i = 0; i < count && !loans.isEmpty(); i++) {
      long cost = loans.remove();
      if (account.shareFor(cost).equals(account.small)) {
        small += cost;
      } else {
        large += cost;
      }
    }
    account.small.releaseOnceWritten(small);
    account.large.releaseOnceWritten(large);
  }

  void settleAll() {
    releaseReserved();
    settle(loans.size());
  }
}
