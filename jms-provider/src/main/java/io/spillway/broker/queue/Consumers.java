package io.spillway.broker.queue;

import io.spillway.message.EncodedMessage;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One queue's consumers: whose turn it is, where their cursors stand, and whom to wake. */
final class Consumers {
  static final Runnable NOBODY = () -> {};

  private final Set<QueueConsumer> all = new LinkedHashSet<>();
  private final Set<QueueConsumer> exclusive = new LinkedHashSet<>();
  private final Set<QueueConsumer> idle = new LinkedHashSet<>();
  private final Set<QueueConsumer> idleWithSelector = new LinkedHashSet<>();
  private final long[] furthestCursors = new long[MessageKey.LANES];
  private final MessageGroups groups = new MessageGroups();
  private final DeliveryHorizon horizon;
  private final LongSupplier clock;
  private int owedWakeUps;

  Consumers(DeliveryHorizon horizon, LongSupplier clock) {
    this.clock = clock;
    this.horizon = horizon;
  }

  int count() {
    return all.size();
  }

  Set<QueueConsumer> all() {
    return all;
  }

  MessageGroups groups() {
    return groups;
  }

  boolean isWaiting(QueueConsumer consumer) {
    return idleLike(consumer).contains(consumer);
  }

  void add(QueueConsumer consumer) {
    all.add(consumer);
    if (consumer.exclusive) {
      exclusive.add(consumer);
    }
  }

  void remove(QueueConsumer consumer) {
    if (all.remove(consumer)) {
      withdraw(consumer);
      consumer.owner.consumer = null;
      if (exclusive.remove(consumer) || consumer.owner.passedOver) {
        startOver();
      }
    }
  }

  /** Tells whether no exclusive consumer is ahead of this one. */
  boolean hasTurn(QueueConsumer consumer) {
    return exclusive.isEmpty() || exclusive.iterator().next().equals(consumer);
  }

  boolean accepts(QueueConsumer consumer, QueueEntry entry) {
    return selects(consumer, entry) && groups.allow(consumer, entry.message());
  }

  private boolean selects(QueueConsumer consumer, QueueEntry entry) {
    return consumer.selector == null
        || consumer.selector.matches(entry.message(), horizon.deliveryCount(entry));
  }

  /** Tells whether taking a message would give its group a new owner, or close it. */
  boolean decidesGroup(QueueConsumer consumer, QueueEntry entry) {
    EncodedMessage message = entry.message();
    return message.groupId() != null
        && (!consumer.owner.equals(groups.ownerOf(message)) || MessageGroups.closesGroup(message));
  }

  /** Moves a cursor forward to a key, past messages that are not for its consumer. */
  void advance(QueueConsumer consumer, long key) {
    int lane = MessageKey.lane(key);
    consumer.cursors[lane] = key;
    furthestCursors[lane] = Math.max(furthestCursors[lane], key);
  }

  /** Returns the hold that lasts until the message is settled; null if it is in no group. */
  @Nullable GroupOwner took(QueueConsumer consumer, QueueEntry entry) {
    String group = entry.message().groupId();
    if (group == null) {
      return null;
    }
    consumer.owner.unsettled++;
    if (groups.assign(consumer, group, entry.message())) {
      startOver();
    }
    return consumer.owner;
  }

  void settled(@Nullable GroupOwner owner) {
    if (owner != null) {
      owner.unsettled--;
      if (owner.hasLetGo() && owner.passedOver) {
        startOver();
      }
    }
  }

  /** Makes a waiting message known to those with a claim on it. {@link #wakeOne} tells the rest. */
  void announce(QueueEntry entry) {
    int lane = MessageKey.lane(entry.key());
    if (entry.key() < furthestCursors[lane]) {
      for (QueueConsumer consumer : all) {
        if (entry.key() < consumer.cursors[lane] && selects(consumer, entry)) {
          consumer.cursors[lane] = entry.key();
        }
      }
    }
    GroupOwner owner = groups.ownerOf(entry.message());
    if (owner != null && owner.consumer != null) {
      wake(owner.consumer);
    } else if (owner != null) {
      wakeAll();
    }
    if (!idleWithSelector.isEmpty()) {
      idleWithSelector.stream()
          .filter(consumer -> accepts(consumer, entry))
          .toList()
          .forEach(this::wake);
    }
  }

  /** Makes known that messages from a key on, which are not at hand, may now be waiting. */
  void announceFrom(long key) {
    int lane = MessageKey.lane(key);
    if (key < furthestCursors[lane]) {
      all.forEach(consumer -> consumer.cursors[lane] = Math.min(consumer.cursors[lane], key));
      furthestCursors[lane] = key;
    }
    wakeAll();
  }

  /** Wakes one consumer. If it leaves messages behind, it wakes the next. */
  void wakeOne() {
    chooseOne().run();
  }

  /**
   * As {@link #wakeOne}, but returns the waking, to be run once the queue's lock is free. A thread
   * that is woken sooner only runs into that lock.
   */
  Runnable chooseOne() {
    return idle.isEmpty()
        ? NOBODY
        : choose((exclusive.isEmpty() ? idle : exclusive).iterator().next());
  }

  void wakeAll() {
    List.copyOf(idle).forEach(this::wake);
    List.copyOf(idleWithSelector).forEach(this::wake);
  }

  void standBy(QueueConsumer consumer) {
    consumer.standsBy = true;
    idleLike(consumer).add(consumer);
  }

  /** Takes back a consumer's credit, and tells whether it had been spent. */
  boolean standDown(QueueConsumer consumer) {
    if (!consumer.standsBy) {
      return false;
    }
    consumer.standsBy = false;
    return !idleLike(consumer).remove(consumer);
  }

  /**
   * The next consumer may withdraw as it is woken, and so on: that makes a loop, not a recursion.
   */
  void withdraw(QueueConsumer consumer) {
    if (standDown(consumer) && owedWakeUps++ == 0) {
      try {
        for (; owedWakeUps > 0; owedWakeUps--) {
          wakeOne();
        }
      } finally {
        owedWakeUps = 0;
      }
    }
  }

  private void wake(QueueConsumer consumer) {
    choose(consumer).run();
  }

  private Runnable choose(QueueConsumer consumer) {
    if (!idleLike(consumer).remove(consumer)) {
      return NOBODY;
    }
    consumer.activity.asked(clock.getAsLong()); // It has been asking until now.
    return consumer.onReady;
  }

  private Set<QueueConsumer> idleLike(QueueConsumer consumer) {
    return consumer.selector == null ? idle : idleWithSelector;
  }

  /** Messages that were passed over have become anybody's. */
  private void startOver() {
    all.forEach(QueueConsumer::rewind);
    Arrays.fill(furthestCursors, 0);
    wakeAll();
  }
}
