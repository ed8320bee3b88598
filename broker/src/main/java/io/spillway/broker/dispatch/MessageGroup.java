package io.spillway.broker.dispatch;

import io.spillway.broker.paging.QueueEntry;

/** One {@code JMSXGroupID} while one consumer owns it. Guarded by its queue's monitor. */
public final class MessageGroup {
  /** The id of the messages that are in no group. */
  public static final long NO_ID = 0;

  private final long id;
  private final GroupOwner owner;
  private SkippedKeys skipped;

  /** How many of its messages are in flight in memory. */
  private int unsettled;

  /** Whether the last message delivered ends the group, once that message is settled. */
  private boolean ending;

  private int heldInEpoch = -1;
  private boolean hasDelivered;
  private boolean hasDeliveredMore;

  MessageGroup(long id, GroupOwner owner, SkippedKeys skipped) {
    this.id = id;
    this.owner = owner;
    this.skipped = skipped;
  }

  /** Returns the hash of the group's name. Two names that collide merely share a consumer. */
  long id() {
    return id;
  }

  GroupOwner owner() {
    return owner;
  }

  /** Returns what other consumers have skipped because of this group. */
  SkippedKeys skipped() {
    return skipped;
  }

  void addSkipped(long key) {
    SkippedKeys keys = SkippedKeys.of(key);
    skipped = skipped.plus(keys);
    owner.addSkipped(keys);
  }

  boolean hasUnsettled() {
    return unsettled > 0;
  }

  void addUnsettled() {
    unsettled++;
  }

  /** Notes a delivery. Only a consumer with no selector has had all the messages before it. */
  void delivered(QueueEntry entry, boolean selective) {
    hasDeliveredMore = hasDelivered;
    hasDelivered = true;
    ending = id != NO_ID && MessageGroups.endsGroup(entry.message());
    skipped = selective ? skipped : skipped.after(entry.key());
  }

  /** Tells whether its owner has had only one message. That owner may ask with no lock. */
  public boolean isNew() {
    return id != NO_ID && !hasDeliveredMore;
  }

  /** Notes that a message is settled, and tells whether the group has ended with it. */
  boolean settle() {
    return --unsettled == 0 && ending;
  }

  void markHeldOnDisk() {
    heldInEpoch = owner.epoch();
  }

  /** Tells whether a transaction may still hold one of its messages on disk. */
  boolean isHeldOnDisk() {
    return heldInEpoch == owner.epoch();
  }
}
