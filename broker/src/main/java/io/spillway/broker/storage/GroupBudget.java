package io.spillway.broker.storage;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The eighth of the memory budget in which all queues remember who has each message group. */
public final class GroupBudget {
  private static final int GROUP_BYTES = 160;
  private static final int MIN_GROUPS = 1024;

  private final MemoryBudget memory;
  private final long maxGroups;
  private final AtomicLong groups = new AtomicLong();
  private final AtomicInteger queues = new AtomicInteger();

  GroupBudget(MemoryBudget memory, long memoryLimit) {
    this.memory = memory;
    this.maxGroups = Math.max(MIN_GROUPS, memoryLimit / 8 / GROUP_BYTES);
  }

  /** Notes that the number of groups that one queue remembers has changed. */
  public void resized(int before, int after) {
    if (before != after) {
      groups.addAndGet(after - before);
      queues.addAndGet(Integer.signum(after) - Integer.signum(before));
      memory.charge((long) (after - before) * GROUP_BYTES);
    }
  }

  /** Tells whether a queue with so many groups must forget one. */
  public boolean isOverShare(int size) {
    return groups.get() > maxGroups && (long) size * queues.get() > maxGroups;
  }

  /** Tells whether queues that have gone quiet are keeping more than their share. */
  public boolean needsTrimming() {
    return groups.get() > maxGroups + maxGroups / 4;
  }
}
