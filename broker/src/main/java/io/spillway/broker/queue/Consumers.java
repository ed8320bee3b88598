package io.spillway.broker.queue;

import io.spillway.message.EncodedMessage;
import io.spillway.store.index.MessageKey;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One queue's consumers: whose turn it is, what each may have, and whom to wake. Its parts exist
 * only while they are needed, since most queues have no consumer most of the time.
 */
final class Consumers {
  static final Runnable NOBODY = () -> {};

  private final Contents contents;
  private Set<QueueConsumer> all = Set.of();
  private Set<QueueConsumer> exclusive = Set.of();
  private @Nullable IdleConsumers idle;
  private @Nullable Cursors cursors;
  private @Nullable GroupHolds holds;

  Consumers(Contents contents) {
    this.contents = contents;
  }

  int count() {
    return all.size();
  }

  Set<QueueConsumer> all() {
    return all;
  }

  MessageGroups groups() {
    return (holds != null ? holds : newHolds()).groups;
  }

  GroupHolds holds() {
    holds = holds != null ? holds : newHolds();
    return holds;
  }

  private GroupHolds newHolds() {
    return new GroupHolds(contents.queue.storage, this::revisit, this::wakeAll);
  }

  void trimGroups() {
    if (holds != null) {
      holds.groups.trim();
    }
  }

  boolean isWaiting(QueueConsumer consumer) {
    return idle != null && idle.contains(consumer);
  }

  void add(QueueConsumer consumer) {
    if (all.isEmpty()) {
      all = new LinkedHashSet<>();
      exclusive = new LinkedHashSet<>();
      idle = new IdleConsumers(contents.queue.storage, exclusive);
    }
    all.add(consumer);
    if (consumer.exclusive) {
      exclusive.add(consumer);
    }
    if (cursors != null && cursors.inherit(consumer.cursor) && holds != null) {
      holds.revisitOwn(consumer);
    }
  }

  void remove(QueueConsumer consumer) {
    if (!all.contains(consumer)) {
      return;
    }
    all.remove(consumer);
    boolean wasExclusive = exclusive.remove(consumer);
    withdraw(consumer);
    consumer.owner.consumer = null;
    if (cursors != null) {
      cursors.close(consumer.cursor);
    }
    if (holds != null) {
      holds.close(consumer.owner);
    }
    if (wasExclusive) {
      wakeAll();
    }
  }

  /** Lets go of what a queue with no consumers does not need. */
  void shrink() {
    all = Set.of();
    exclusive = Set.of();
    idle = null;
    if (cursors != null && contents.capacity.count() == 0) {
      cursors.dropKept();
    }
    cursors = cursors == null || cursors.isEmpty() ? null : cursors;
    holds = holds == null || holds.isEmpty() ? null : holds;
  }

  /** Tells whether no exclusive consumer is ahead of this one. */
  boolean hasTurn(QueueConsumer consumer) {
    return (exclusive.isEmpty() || exclusive.iterator().next().equals(consumer))
        && (holds == null || holds.admits(consumer));
  }

  boolean accepts(QueueConsumer consumer, QueueEntry entry) {
    if (!selects(consumer.cursor, entry)) {
      return false;
    }
    DelayedRedeliveries delayed = contents.delayedRedeliveries;
    long group =
        holds == null && delayed == null ? MessageGroup.NO_ID : MessageGroups.idOf(entry.message());
    return group == MessageGroup.NO_ID
        || ((delayed == null || !delayed.holdsUp(group, entry.key()))
            && (holds == null || holds.groups.allow(consumer.owner, group, entry.key())));
  }

  private boolean selects(Cursor cursor, QueueEntry entry) {
    return cursor.selector == null
        || cursor.selector.matches(entry.message(), contents.horizon.deliveryCount(entry));
  }

  /** Tells whether taking a message would give its group a new owner, or end it. */
  boolean decidesGroup(QueueConsumer consumer, QueueEntry entry) {
    EncodedMessage message = entry.message();
    long group = MessageGroups.idOf(message);
    return group != MessageGroup.NO_ID
        && (!consumer.owner.equals(holds().groups.ownerOf(group))
            || MessageGroups.endsGroup(message));
  }

  /** Moves a consumer's cursor past a message that is not for it. */
  void skip(QueueConsumer consumer, long key) {
    consumer.skippedInARow++;
    consumer.cursor.skip(key);
    moved(consumer, key);
  }

  /** Moves a consumer's cursor forward to a key. */
  void advance(QueueConsumer consumer, long key) {
    consumer.cursor.advance(key);
    moved(consumer, key);
  }

  private void moved(QueueConsumer consumer, long key) {
    cursors = cursors != null ? cursors : new Cursors();
    cursors.moved(consumer.cursor, MessageKey.bucket(key));
  }

  /** Returns the hold that lasts until the message is settled; null if its order is free. */
  @Nullable MessageGroup took(QueueConsumer consumer, QueueEntry entry) {
    consumer.skippedInARow = 0;
    consumer.cursor.took();
    if (consumer.cursor.isRevisiting()) {
      advance(consumer, entry.key() + 1);
    }
    return consumer.exclusive || entry.message().groupId() != null
        ? holds().take(consumer, entry)
        : null;
  }

  void settled(@Nullable MessageGroup group) {
    if (group != null) {
      holds().settle(group);
    }
  }

  /** Makes a waiting message known to those with a claim on it. {@link #wakeOne} tells the rest. */
  void announce(QueueEntry entry) {
    if (cursors != null) {
      cursors.revisit(entry.key(), entry.key() + 1, cursor -> selects(cursor, entry));
    }
    if (idle == null) {
      return;
    }
    GroupOwner owner = holds == null ? null : holds.groups.ownerOf(entry.message().groupId());
    if (owner != null && owner.consumer != null) {
      idle.wake(owner.consumer);
    } else if (owner != null) {
      wakeAll();
    }
    if (idle.hasSelective()) {
      idle.wakeSelective(consumer -> accepts(consumer, entry));
    }
  }

  /** Makes known that messages which are not at hand may be waiting, in some keys of one lane. */
  void announce(long fromKey, long toKey) {
    if (cursors != null) {
      cursors.revisit(fromKey, toKey, cursor -> true);
    }
    wakeAll();
  }

  /** Makes known that messages which were skipped may have become anybody's. */
  void revisit(SkippedKeys keys) {
    if (cursors != null && (!keys.isEmpty() || cursors.haveGroupBacklogs())) {
      cursors.revisit(keys);
      wakeAll();
    }
  }

  /** Makes known that a group no longer waits for a redelivery. */
  void resume(long group, SkippedKeys keys) {
    if (cursors != null && !keys.isEmpty()) {
      cursors.revisitGradually(group, keys);
      wakeAll();
    }
  }

  /** Tells whether a group is free, or is this consumer's. */
  boolean mayOwn(QueueConsumer consumer, long group) {
    GroupOwner owner = holds == null ? null : holds.groups.ownerOf(group);
    return owner == null || owner.admits(consumer.owner);
  }

  /** Wakes one consumer. If it leaves messages behind, it wakes the next. */
  void wakeOne() {
    chooseOne().run();
  }

  /** As {@link IdleConsumers#chooseOne}. */
  Runnable chooseOne() {
    return idle == null ? NOBODY : idle.chooseOne();
  }

  void wakeAll() {
    if (idle != null) {
      idle.wakeAll();
    }
  }

  void standBy(QueueConsumer consumer) {
    if (idle != null) {
      idle.add(consumer);
    }
  }

  /** Takes back a consumer's credit. */
  void standDown(QueueConsumer consumer) {
    if (idle != null) {
      idle.remove(consumer);
    }
  }

  /** As {@link #standDown}, and wakes another consumer if the credit had been spent. */
  void withdraw(QueueConsumer consumer) {
    if (idle != null) {
      idle.withdraw(consumer);
    }
  }
}
