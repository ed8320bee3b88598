package io.spillway.broker.dispatch;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's hold on its message groups, or on the whole queue if it is exclusive. The hold
 * outlasts the consumer until its last message is settled, or a rollback could put messages out of
 * order.
 */
public final class GroupOwner {
  private final long sessionId;
  private @Nullable QueueConsumer consumer;

  /** How many of its messages are in flight in memory. */
  private int unsettled;

  /** How many transactions hold its messages on disk. */
  private int transactions;

  private boolean stalled;
  private int epoch;
  private int groupsInMemory;

  /** The hashes of its groups that have left memory while a transaction holds them on disk. */
  private @Nullable ScratchTree groupsOnDisk;

  private SkippedKeys skipped = SkippedKeys.NONE;
  private SkippedKeys skippedOnDisk = SkippedKeys.NONE;

  GroupOwner(long sessionId, @Nullable QueueConsumer consumer) {
    this.sessionId = sessionId;
    this.consumer = consumer;
  }

  long sessionId() {
    return sessionId;
  }

  /** Returns null once the consumer has closed. */
  @Nullable QueueConsumer consumer() {
    return consumer;
  }

  void consumerClosed() {
    consumer = null;
  }

  /** Keeps even its own session out, until its messages are settled or have all timed out. */
  void stall() {
    stalled = true;
  }

  /** Tells whether the consumer has closed and all its messages are settled. */
  boolean isReleased() {
    return consumer == null && unsettled == 0 && transactions == 0;
  }

  /** A session that has closed one consumer may go on with another, in the same transaction. */
  boolean admits(GroupOwner other) {
    return equals(other)
        || isReleased()
        || (consumer == null && !stalled && sessionId == other.sessionId);
  }

  void countUnsettled(int change) {
    unsettled += change;
  }

  int groupsInMemory() {
    return groupsInMemory;
  }

  void countGroups(int change) {
    groupsInMemory += change;
  }

  void joinTransaction() {
    transactions++;
  }

  /** Tells whether that was the last transaction, which starts a new {@link #epoch}. */
  boolean leaveTransaction() {
    epoch += --transactions == 0 ? 1 : 0;
    return transactions == 0;
  }

  /** Returns a number that changes whenever transactions stop holding its messages on disk. */
  int epoch() {
    return epoch;
  }

  /** Returns what other consumers have skipped because of any of its groups. */
  SkippedKeys skipped() {
    return skipped;
  }

  void addSkipped(SkippedKeys keys) {
    skipped = skipped.plus(keys);
  }

  /** Notes keys that were skipped because of a group that is on disk. */
  void addSkippedOnDisk(SkippedKeys keys) {
    skippedOnDisk = skippedOnDisk.plus(keys);
  }

  /** If the tree has been lost, any group may be among those on disk. */
  boolean hasOnDisk(long groupId) {
    return groupsOnDisk != null && (groupsOnDisk.get(groupId) || groupsOnDisk.isLost());
  }

  void moveToDisk(MessageGroup group, Storage storage) {
    groupsOnDisk = groupsOnDisk != null ? groupsOnDisk : new ScratchTree(storage, 1, 0);
    groupsOnDisk.put(group.id());
    addSkippedOnDisk(group.skipped());
  }

  /** Forgets its groups on disk, and returns what was skipped because of them. */
  SkippedKeys dropGroupsOnDisk() {
    requireNonNull(groupsOnDisk).drop();
    groupsOnDisk = null;
    SkippedKeys freed = skippedOnDisk;
    skippedOnDisk = SkippedKeys.NONE;
    return freed;
  }
}
