package io.spillway.broker.dispatch;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.storage.Storage;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one queue's messages in order while some are in flight: a group stays with its consumer,
 * and the queue with its exclusive consumer, until they are settled.
 */
public final class GroupHolds {
  private final MessageGroups groups;
  private final Consumer<SkippedKeys> onFreed;
  private final Runnable onTurnFreed;

  /** Owners whose consumers have closed with messages unsettled. */
  private final Set<GroupOwner> closed = new HashSet<>();

  /** The exclusive consumer that received last, until its hold is released. */
  private @Nullable GroupOwner exclusive;

  GroupHolds(Storage storage, Consumer<SkippedKeys> onFreed, Runnable onTurnFreed) {
    this.groups = new MessageGroups(storage, onFreed);
    this.onFreed = onFreed;
    this.onTurnFreed = onTurnFreed;
  }

  MessageGroups groups() {
    return groups;
  }

  boolean isEmpty() {
    return groups.isEmpty() && closed.isEmpty() && exclusive == null;
  }

  /** Tells whether a consumer is not kept out by an exclusive one's unsettled messages. */
  boolean admits(QueueConsumer consumer) {
    return exclusive == null || exclusive.admits(consumer.owner());
  }

  /** A new consumer may receive the groups that its session's closed consumers still hold. */
  void revisitOwn(QueueConsumer consumer) {
    for (GroupOwner owner : closed) {
      if (owner.admits(consumer.owner())) {
        consumer.cursor().revisit(owner.skipped());
      }
    }
  }

  /** Returns the hold that lasts until a message is settled. */
  MessageGroup deliver(QueueConsumer consumer, QueueEntry entry) {
    MessageGroup group = hold(consumer.owner(), MessageGroups.idOf(entry.message()));
    group.delivered(entry, consumer.isSelective());
    if (consumer.isExclusive()) {
      exclusive = consumer.owner();
    }
    return group;
  }

  private MessageGroup hold(GroupOwner owner, long id) {
    owner.countUnsettled(1);
    if (id != MessageGroup.NO_ID) {
      return groups.assign(owner, id);
    }
    var ungrouped = new MessageGroup(id, owner, SkippedKeys.NONE);
    ungrouped.addUnsettled();
    return ungrouped;
  }

  void settle(MessageGroup group) {
    if (group.settle()) {
      groups.forget(group);
    }
    group.owner().countUnsettled(-1);
    releaseIfDone(group.owner());
  }

  /** Makes a message's hold last until {@link #endTransaction}, though memory forgets it. */
  public void holdOnDisk(MessageGroup group, Set<GroupOwner> transactionsOwners) {
    if (transactionsOwners.add(group.owner())) {
      group.owner().joinTransaction();
    }
    group.markHeldOnDisk();
  }

  /** Holds a group for a branch that was prepared before a restart. */
  public void restore(long id, boolean wholeQueue, Set<GroupOwner> transactionsOwners) {
    GroupOwner owner =
        transactionsOwners.isEmpty()
            ? new GroupOwner(-1, null)
            : transactionsOwners.iterator().next();
    closed.add(owner);
    exclusive = wholeQueue ? owner : exclusive;
    MessageGroup group = hold(owner, id);
    holdOnDisk(group, transactionsOwners);
    settle(group);
  }

  public void endTransaction(GroupOwner owner) {
    if (owner.leaveTransaction()) {
      groups.dropOnDisk(owner);
      releaseIfDone(owner);
    }
  }

  void close(GroupOwner owner) {
    if (owner.isReleased()) {
      releaseIfDone(owner);
    } else {
      closed.add(owner);
      onFreed.accept(owner.skipped()); // Its session's other consumers may have them now.
    }
  }

  /** Has a session's closed consumers hold their groups against that session too. */
  void stall(long sessionId) {
    closed.stream().filter(owner -> owner.sessionId() == sessionId).forEach(GroupOwner::stall);
  }

  private void releaseIfDone(GroupOwner owner) {
    if (owner.isReleased()) {
      closed.remove(owner);
      groups.abandon(owner);
      onFreed.accept(owner.skipped());
      if (owner.equals(exclusive)) {
        exclusive = null;
        onTurnFreed.run();
      }
    }
  }
}
