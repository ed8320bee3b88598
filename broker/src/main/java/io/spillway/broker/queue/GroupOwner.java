package io.spillway.broker.queue;

import org.jspecify.annotations.Nullable;

/**
 * A consumer's hold on its message groups, or on the whole queue if it is exclusive. It outlasts
 * the consumer until the last message taken under it is settled, or a rollback could put messages
 * out of order.
 */
public final class GroupOwner {
  final long sessionId;

  /** Null once it has closed. */
  @Nullable QueueConsumer consumer;

  /** Its messages in flight that memory knows of. */
  int unsettled;

  /** How many transactions hold messages of its on disk. */
  int transactions;

  /** Grows each time that {@link #transactions} falls to none. */
  int epoch;

  /** How many of its groups are in memory. */
  int groups;

  /** Those of its groups that a transaction holds on disk and that have left memory, by hash. */
  @Nullable ScratchTree groupsOnDisk;

  /** What others have skipped because of any of its groups. */
  SkippedKeys skipped = SkippedKeys.NONE;

  /** The part of that which is in {@link #groupsOnDisk}. */
  SkippedKeys skippedOnDisk = SkippedKeys.NONE;

  GroupOwner(long sessionId, @Nullable QueueConsumer consumer) {
    this.sessionId = sessionId;
    this.consumer = consumer;
  }

  boolean hasLetGo() {
    return consumer == null && unsettled == 0 && transactions == 0;
  }

  /** A session that has closed one consumer may go on with another, in the same transaction. */
  boolean admits(GroupOwner other) {
    return equals(other) || hasLetGo() || (consumer == null && sessionId == other.sessionId);
  }
}
