package io.spillway.server.net;

import io.spillway.wire.Protocol;
import java.util.concurrent.atomic.AtomicLong;

/** How much of the budgets for deliveries one connection holds. Safe for several threads. */
final class LoanAccount {
  private final Commons commons;
  private final AtomicLong small = new AtomicLong();
  private final AtomicLong large = new AtomicLong();
  private final AtomicLong settlements = new AtomicLong();

  LoanAccount(Commons commons) {
    this.commons = commons;
  }

  ByteBudget budgetFor(long typicalBytes) {
    return typicalBytes > Protocol.SMALL_PAYLOAD_BYTES ? commons.largeLoans : commons.smallLoans;
  }

  /** Notes bytes that have been acquired. */
  void acquired(ByteBudget budget, long bytes) {
    (budget.equals(commons.smallLoans) ? small : large).addAndGet(bytes);
  }

  /** Gives bytes back, or with a negative number takes more. */
  void release(ByteBudget budget, long bytes) {
    if (bytes != 0) {
      acquired(budget, -bytes);
      budget.release(bytes);
    }
  }

  /** Notes that the client has made use of a loan. */
  void settled() {
    settlements.incrementAndGet();
  }

  long settlements() {
    return settlements.get();
  }

  boolean isInTheWay() {
    return (small.get() > 0 && commons.smallLoans.isContended())
        || (large.get() > 0 && commons.largeLoans.isContended());
  }
}
