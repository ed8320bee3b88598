package io.spillway.broker.dispatch;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.storage.Storage;
import io.spillway.message.EncodedMessage;
import io.spillway.store.index.MessageKey;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One queue's consumers: whose turn it is, which messages each may receive, and whom to wake. Its
 * parts exist only while they are needed, since most queues have no consumer most of the time.
 */
public final class Consumers {
  public static final Runnable NOBODY = () -> {};

  private final Storage storage;
  private final DeliveryHorizon horizon;
  private Set<QueueConsumer> all = Set.of();
  private Set<QueueConsumer> exclusive = Set.of();
  private @Nullable IdleConsumers idle;
  private @Nullable ConsumerPriorities priorities;
  private @Nullable Cursors cursors;
  private @Nullable GroupHolds holds;
  private @Nullable DelayedRedeliveries delayed;
  private boolean mayHaveDelayedRedeliveries;
  private boolean paused;
  private int byWildcard;

  public Consumers(Storage storage, DeliveryHorizon horizon) {
    this.storage = storage;
    this.horizon = horizon;
  }

  public int count() {
    return all.size();
  }

  public int countByName() {
    return all.size() - byWildcard;
  }

  public boolean isPaused() {
    return paused;
  }

  public void setPaused(boolean value) {
    paused = value;
    if (!paused) {
      wakeAll();
    }
  }

  public GroupHolds holds() {
    holds = holds != null ? holds : new GroupHolds(storage, this::revisit, this::wakeAll);
    return holds;
  }

  public void trimGroups() {
    if (holds != null) {
      holds.groups().trim();
    }
  }

  public void add(QueueConsumer consumer) {
    consumer.opened(storage.now());
    if (all.isEmpty()) {
      all = new LinkedHashSet<>();
      exclusive = new LinkedHashSet<>();
      idle = new IdleConsumers(storage, exclusive);
      priorities = null;
    }
    all.add(consumer);
    requireNonNull(idle).sendToBack(consumer);
    byWildcard += consumer.isByWildcard() ? 1 : 0;
    if (consumer.priority() != 0) {
      priorities();
    }
    if (consumer.isExclusive()) {
      exclusive.add(consumer);
      orderTurns();
    }
    if (cursors != null && cursors.inherit(consumer.cursor()) && holds != null) {
      holds.revisitOwn(consumer);
    }
  }

  public void remove(QueueConsumer consumer) {
    if (!all.contains(consumer)) {
      return;
    }
    all.remove(consumer);
    byWildcard -= consumer.isByWildcard() ? 1 : 0;
    boolean wasExclusive = exclusive.remove(consumer);
    withdraw(consumer);
    consumer.owner().consumerClosed();
    if (cursors != null) {
      cursors.close(consumer.cursor());
    }
    if (holds != null) {
      holds.close(consumer.owner());
    }
    if (wasExclusive) {
      wakeAll();
    }
  }

  /** Lets go of what a queue with no consumers does not need. */
  public void shrink(boolean queueIsEmpty) {
    all = Set.of();
    exclusive = Set.of();
    idle = null;
    priorities = null;
    if (cursors != null && queueIsEmpty) {
      cursors.dropKept();
    }
    cursors = cursors == null || cursors.isEmpty() ? null : cursors;
    holds = holds == null || holds.isEmpty() ? null : holds;
  }

  /** Keeps a message that is about to come back from a consumer, which thus becomes selective. */
  public void exclude(QueueConsumer consumer, long key) {
    boolean wasIdle = idle != null && idle.contains(consumer);
    if (wasIdle) {
      requireNonNull(idle).remove(consumer);
    }
    consumer.cursor().exclude(key);
    if (wasIdle) {
      awaitWakeUp(consumer);
    }
  }

  private ConsumerPriorities priorities() {
    if (priorities == null) {
      priorities = new ConsumerPriorities(all, requireNonNull(idle));
    }
    return priorities;
  }

  /** If the turn passes to another exclusive consumer, it begins when nothing is in flight. */
  private void orderTurns() {
    if (priorities != null && exclusive.size() > 1) {
      QueueConsumer first = exclusive.iterator().next();
      ConsumerPriorities.sort(exclusive);
      if (!exclusive.iterator().next().equals(first)) {
        disown(first);
        wakeAll();
      }
    }
  }

  private void disown(QueueConsumer consumer) {
    if (holds != null) {
      holds.close(consumer.replaceOwner());
    }
  }

  /** Takes their groups and turns from a session's consumers, and has others come first a while. */
  public void stall(long sessionId, long untilMillis) {
    for (QueueConsumer consumer : List.copyOf(all)) {
      if (consumer.owner().sessionId() == sessionId) {
        priorities().stall(consumer, untilMillis);
        disown(consumer);
      }
    }
    if (holds != null) {
      holds.stall(sessionId);
    }
    orderTurns();
    wakeAll();
  }

  /** Tells whether a consumer of higher rank could have a message, now or once it is ready. */
  boolean isOutranked(QueueConsumer consumer, QueueEntry entry, long now) {
    return priorities != null
        && priorities.isOutranked(consumer, other -> couldTake(other, entry), now);
  }

  /** Wakes a consumer of higher rank that is ready for a message, and tells whether one is. */
  boolean giveWay(QueueConsumer consumer, QueueEntry entry, long now) {
    return priorities != null
        && priorities.giveWay(consumer, other -> couldTake(other, entry), now);
  }

  private boolean couldTake(QueueConsumer consumer, QueueEntry entry) {
    return hasTurn(consumer) && !consumer.cursor().isPast(entry.key()) && accepts(consumer, entry);
  }

  /** Tells whether no exclusive consumer is ahead of this one. */
  boolean hasTurn(QueueConsumer consumer) {
    return (exclusive.isEmpty() || exclusive.iterator().next().equals(consumer))
        && (holds == null || holds.admits(consumer));
  }

  boolean accepts(QueueConsumer consumer, QueueEntry entry) {
    if (!consumer.cursor().selects(entry, horizon)) {
      return false;
    }
    long group =
        holds == null && delayed == null ? MessageGroup.NO_ID : MessageGroups.idOf(entry.message());
    return group == MessageGroup.NO_ID
        || (!isHeldUp(group, entry.key())
            && (holds == null || holds.groups().allow(consumer.owner(), group, entry.key())));
  }

  /** Tells whether taking a message would give its group a new owner, or end it. */
  boolean decidesGroup(QueueConsumer consumer, QueueEntry entry) {
    EncodedMessage message = entry.message();
    long group = MessageGroups.idOf(message);
    return group != MessageGroup.NO_ID
        && (!consumer.owner().equals(holds().groups().ownerOf(group))
            || MessageGroups.endsGroup(message));
  }

  /** Moves a consumer's cursor past a message that is not for it. */
  void skip(QueueConsumer consumer, long key) {
    consumer.cursor().skip(key);
    moved(consumer, key);
  }

  /** Moves a consumer's cursor forward to a key. */
  void advance(QueueConsumer consumer, long key) {
    consumer.cursor().advance(key);
    moved(consumer, key);
  }

  private void moved(QueueConsumer consumer, long key) {
    cursors = cursors != null ? cursors : new Cursors();
    cursors.moved(consumer.cursor(), MessageKey.bucket(key));
  }

  /** Notes a delivery, and returns the hold that keeps its order; null if it needs none. */
  public @Nullable MessageGroup delivered(QueueConsumer consumer, QueueEntry entry, long now) {
    consumer.received(now);
    requireNonNull(idle).sendToBack(consumer);
    if (priorities != null && consumer.staysReady()) {
      consumer.setAwaitsWakeUp(
          true); // As if it had been woken, so that lower ranks give way to it.
    }
    consumer.cursor().foundMessage();
    if (consumer.cursor().isRevisiting()) {
      advance(consumer, entry.key() + 1);
    }
    return consumer.isExclusive() || entry.message().groupId() != null
        ? holds().deliver(consumer, entry)
        : null;
  }

  public void settled(@Nullable MessageGroup group) {
    if (group != null) {
      holds().settle(group);
    }
  }

  /**
   * Announces a waiting message to the cursors that are past it, to its group's owner and to the
   * selectors that match. {@link #wakeOne} wakes a consumer that has no selector.
   */
  public void announce(QueueEntry entry) {
    if (cursors != null && cursors.havePassed(entry.key())) {
      cursors.revisit(entry.key(), entry.key() + 1, cursor -> cursor.selects(entry, horizon));
    }
    if (idle == null) {
      return;
    }
    GroupOwner owner = holds == null ? null : holds.groups().ownerOf(entry.message().groupId());
    QueueConsumer groupsConsumer = owner == null ? null : owner.consumer();
    if (groupsConsumer != null) {
      idle.wake(groupsConsumer);
    } else if (owner != null) {
      wakeAll();
    }
    if (idle.hasSelective()) {
      idle.wakeSelective(consumer -> accepts(consumer, entry));
    }
  }

  /** Announces that messages may be waiting on disk, in a range of one bucket's keys. */
  public void announce(long fromKey, long toKey) {
    if (cursors != null && cursors.havePassed(fromKey)) {
      cursors.revisit(fromKey, toKey, cursor -> true);
    }
    wakeAll();
  }

  /** Announces that any consumer may now receive messages that were skipped. */
  private void revisit(SkippedKeys keys) {
    if (cursors != null && (!keys.isEmpty() || cursors.haveGroupBacklogs())) {
      cursors.revisit(keys);
      wakeAll();
    }
  }

  /** Tells whether a group is free, or is this consumer's. */
  boolean mayOwn(QueueConsumer consumer, long group) {
    GroupOwner owner = holds == null ? null : holds.groups().ownerOf(group);
    return owner == null || owner.admits(consumer.owner());
  }

  /** Announces that a group no longer waits for a redelivery. */
  private void resume(long group, SkippedKeys keys) {
    if (cursors != null && !keys.isEmpty()) {
      cursors.revisitGradually(group, keys);
      wakeAll();
    }
  }

  // Redelivery delays

  /** Notes a message that is waiting out a redelivery delay. */
  public void redeliveryDelayed(QueueEntry entry) {
    mayHaveDelayedRedeliveries = true;
    if (delayed != null) {
      delayed.add(entry);
    }
  }

  /** Notes that the messages from before a restart may be waiting out redelivery delays. */
  public void restore() {
    mayHaveDelayedRedeliveries = true;
  }

  /** Returns the delayed redeliveries if they could hold up a message, and starts to track them. */
  @Nullable DelayedRedeliveries delayedRedeliveriesFor(QueueConsumer consumer, QueueEntry entry) {
    if (!mayHaveDelayedRedeliveries
        || (!consumer.isExclusive() && entry.message().groupId() == null)) {
      return null;
    }
    delayed = delayed != null ? delayed : new DelayedRedeliveries(storage, this::resume);
    return delayed;
  }

  /** As {@link DelayedRedeliveries#holdsUp}. */
  boolean isHeldUp(long group, long key) {
    return delayed != null && delayed.holdsUp(group, key);
  }

  /** Frees whatever a message may have held up while it waited to be redelivered. */
  public void endDelay(long key) {
    if (delayed != null) {
      boolean wasFirst = delayed.firstKey() == key;
      delayed.remove(key);
      if (wasFirst || delayed.isLost()) {
        wakeAll();
      }
    }
  }

  /** Stops tracking delayed redeliveries if no delay remains, or if their trees have been lost. */
  public void reviewDelays(boolean anyRemain) {
    mayHaveDelayedRedeliveries &= anyRemain;
    if (delayed != null && (!anyRemain || delayed.isLost())) {
      boolean heldUpAny = delayed.firstKey() != MessageKey.NONE || delayed.isLost();
      delayed.drop();
      delayed = null;
      revisit(heldUpAny ? SkippedKeys.ALL : SkippedKeys.NONE);
    }
  }

  // Wake-ups

  /** Wakes one consumer. If that one leaves messages behind, its take wakes the next. */
  public void wakeOne() {
    chooseOne().run();
  }

  /** As {@link IdleConsumers#chooseOne}. */
  public Runnable chooseOne() {
    return idle == null ? NOBODY : idle.chooseOne();
  }

  public void wakeAll() {
    if (idle != null) {
      idle.wakeAll();
    }
  }

  void awaitWakeUp(QueueConsumer consumer) {
    if (idle != null) {
      idle.add(consumer);
    }
  }

  /** Cancels a consumer's request to be woken. */
  public void standDown(QueueConsumer consumer) {
    if (idle != null) {
      idle.remove(consumer);
    }
    noLongerReady(consumer);
  }

  /** As {@link #standDown}, and if it had been woken already, wakes another in its place. */
  public void withdraw(QueueConsumer consumer) {
    if (idle != null) {
      idle.withdraw(consumer);
    }
    noLongerReady(consumer);
  }

  private void noLongerReady(QueueConsumer consumer) {
    if (priorities != null) {
      priorities.noLongerReady(consumer, storage.now());
    }
  }

  // Statistics

  public List<QueueSnapshot.ConsumerState> describe(long now) {
    return all.stream().map(consumer -> describe(consumer, now)).toList();
  }

  private QueueSnapshot.ConsumerState describe(QueueConsumer consumer, long now) {
    return consumer.describe(hasTurn(consumer), idle != null && idle.contains(consumer), now);
  }

  public boolean hasGroups() {
    return holds != null && !holds.groups().isEmpty();
  }

  /** Describes those of some groups that have an owner, but only the first for each owner. */
  public List<QueueSnapshot.HeldGroup> describeGroups(List<@Nullable String> names, long now) {
    Map<GroupOwner, QueueSnapshot.HeldGroup> held = new LinkedHashMap<>();
    for (String name : names) {
      GroupOwner owner = holds().groups().ownerOf(name);
      if (name != null && owner != null && !held.containsKey(owner)) {
        QueueConsumer consumer = owner.consumer();
        held.put(
            owner,
            new QueueSnapshot.HeldGroup(
                name, owner.sessionId(), consumer == null ? null : describe(consumer, now)));
      }
    }
    return List.copyOf(held.values());
  }
}
