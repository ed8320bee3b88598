package io.spillway.broker.transaction;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The parts of {@code memoryLimit} that all sessions and XA branches share. A threshold for each
 * session cannot bound the heap, since there may be thousands that each hold a little.
 *
 * @param sends write buffers, until their commits are durable. Past it, sends go straight to disk.
 * @param unsynced sends outside transactions, until they are durable. Past it, a sender waits.
 * @param receipts received messages. Past half, bodies are dropped; past all, they move to disk.
 * @param tallies the per-queue counts of transactions that are on disk. Past it, work is refused.
 */
record SessionBudgets(Budget sends, Budget unsynced, Budget receipts, Budget tallies) {
  private static final long MIN_BYTES = 256 << 10;
  private static final long MIN_TALLY_BYTES = 4 << 20;

  SessionBudgets(long memoryLimit) {
    this(
        new Budget(Math.max(MIN_BYTES, memoryLimit / 4)),
        new Budget(Math.max(MIN_BYTES, memoryLimit / 8)),
        new Budget(Math.max(MIN_BYTES, memoryLimit / 4)),
        new Budget(Math.max(MIN_TALLY_BYTES, memoryLimit / 4)));
  }

  /** A count of bytes against a limit, safe for several threads. */
  static final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    private Budget(long limit) {
      this.limit = limit;
    }

    /** Counts bytes, or with a negative number gives them back. */
    void add(long bytes) {
      used.addAndGet(bytes);
    }

    boolean isExceeded() {
      return !fits(0);
    }

    boolean fits(long bytes) {
      return used.get() + bytes <= limit;
    }

    boolean fitsInHalf(long bytes) {
      return used.get() + bytes <= limit / 2;
    }
  }
}
