package io.spillway.broker.queue;

/** One {@code JMSXGroupID} while one consumer has it. Guarded by its queue's monitor. */
public final class MessageGroup {
  /** Stands for the messages that are in no group. */
  static final long NO_ID = 0;

  /** The hash of its id. Two ids that collide merely share a consumer. */
  final long id;

  final GroupOwner owner;

  /** Its messages in flight that memory knows of. */
  int unsettled;

  /** Whether the last message taken ends it, which takes effect once that is settled. */
  boolean ending;

  /** What other consumers have skipped because of it. */
  SkippedKeys skipped = SkippedKeys.NONE;

  private int heldInEpoch = -1;

  MessageGroup(long id, GroupOwner owner) {
    this.id = id;
    this.owner = owner;
  }

  void markHeldOnDisk() {
    heldInEpoch = owner.epoch;
  }

  /** Tells whether a transaction may still hold one of its messages on disk. */
  boolean isHeldOnDisk() {
    return heldInEpoch == owner.epoch;
  }
}
