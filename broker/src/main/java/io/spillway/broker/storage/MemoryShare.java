package io.spillway.broker.storage;

import java.util.concurrent.atomic.AtomicLong;

/**
 * How much of the {@link MemoryBudget} one I/O manager's caches may fill with messages that are in
 * no store. Those can leave memory only by way of its volume. If that stalled or filled while they
 * had all the budget, every other queue would have to work from disk.
 */
public final class MemoryShare {
  /** The default manager's: if its volume fails, so does the journal's. */
  static final long UNLIMITED = Long.MAX_VALUE;

  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private volatile Runnable onShortage = () -> {};

  MemoryShare(long limit) {
    this.limit = limit;
  }

  /** Counts messages that are cached; a negative number counts them out. */
  public void add(long bytes) {
    if (limit != UNLIMITED) {
      used.addAndGet(bytes);
    }
  }

  /**
   * Tells whether a cache may take a message. If a small cache may not, it asks the large ones to
   * give up memory.
   */
  public boolean admits(long cost, long cachedBytes) {
    boolean fits = limit == UNLIMITED || cost <= limit - used.get();
    if (!fits && cachedBytes + cost < limit / 16) {
      onShortage.run();
    }
    return fits;
  }

  public boolean isNearlyUsedUp() {
    return limit - used.get() < limit / 16;
  }

  /** Sets what a small cache runs when it is refused. It may run under any lock. */
  public void onShortage(Runnable listener) {
    onShortage = listener;
  }
}
