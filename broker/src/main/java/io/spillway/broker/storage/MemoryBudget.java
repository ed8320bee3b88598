package io.spillway.broker.storage;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The one budget for messages in memory. Queues may fill three quarters of it, so that deliveries
 * and open transactions have room beside a backlog. Nobody ever waits for it: what does not fit
 * goes to disk.
 */
public final class MemoryBudget {
  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private final GroupBudget groups;
  private volatile Runnable onShortage = () -> {};

  MemoryBudget(long limit) {
    this.limit = limit;
    this.groups = new GroupBudget(this, limit);
  }

  public GroupBudget groups() {
    return groups;
  }

  public void charge(long bytes) {
    used.addAndGet(bytes);
  }

  public void release(long bytes) {
    used.addAndGet(-bytes);
  }

  public long used() {
    return used.get();
  }

  public long limit() {
    return limit;
  }

  /** Returns how many more bytes the queues may take; it may be negative. */
  public long roomForQueues() {
    return limit / 4 * 3 - used.get();
  }

  public boolean isExceeded() {
    return used.get() > limit;
  }

  /** Sets what {@link #reportShortage} runs. It may run under any lock. */
  public void onShortage(Runnable listener) {
    onShortage = listener;
  }

  /** Asks the largest caches to give up memory, on behalf of a queue that has little. */
  public void reportShortage() {
    onShortage.run();
  }
}
