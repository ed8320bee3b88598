package io.spillway.broker.queue;

import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of one queue's messages, in memory or not. Each way in and out is here, so that the head, the
 * backlog, the depth, the look-up trees and the consumers' cursors stay in step.
 */
final class Contents {
  private static final int SHALLOW = 16;

  final MessageQueue queue;
  final Backlog backlog;
  final MessageCache head;
  final Capacity capacity;
  final Lookups lookups;
  final DeliveryHorizon horizon;
  final Consumers consumers;

  /** Messages that have arrived, and that have left, since the broker started. */
  long added;

  long removed;

  /** Messages that have been taken and not settled, whether memory or a store knows by whom. */
  long inFlight;

  long inFlightBytes;

  /** It grows whenever the waiting messages may have changed. */
  long version;

  /** No message expires before this. */
  long nextExpiry = SpillMonitor.NEVER;

  /** No delay ends before this. */
  Timer nextDue = Timers.NONE;

  /** While this is false, no message is waiting out a redelivery delay. */
  boolean mayDelayRedeliveries;

  /** Null until a consumer needs to know them. */
  @Nullable DelayedRedeliveries delayedRedeliveries;

  Contents(MessageQueue queue, Storage storage, QueueIdentity identity) {
    this.queue = queue;
    backlog = new Backlog(storage, identity);
    head = new MessageCache(storage, backlog, identity.settings());
    capacity = new Capacity(identity.settings());
    lookups = new Lookups(this);
    horizon = new DeliveryHorizon(backlog);
    consumers = new Consumers(this);
  }

  boolean hasDelays() {
    return nextDue.time() != SpillMonitor.NEVER;
  }

  void arrive(long messages, long bytes) {
    capacity.add(messages, bytes);
    added += messages;
    horizon.arrived(messages);
    if (queue.description() != null) {
      queue.storage.totals().added.add(messages);
    }
  }

  /**
   * Puts a message in its place: in memory if there is room, and otherwise on disk only.
   *
   * @param notBefore when its delay ends, or 0
   */
  void place(QueueEntry entry, long notBefore) {
    if (notBefore == 0 && head.wouldKeep(entry.key(), entry.cost())) {
      head.insert(entry);
      announce(entry, 0);
    } else {
      if (entry.tier() == StorageTier.MEMORY) {
        backlog.spill(List.of(entry), notBefore);
      }
      placeOnDisk(entry, notBefore);
    }
  }

  /** Notes a message that is in a store and is not to be kept in memory. */
  void placeOnDisk(QueueEntry entry, long notBefore) {
    if (notBefore == 0) {
      head.spillFrom(entry.key());
    }
    announce(entry, notBefore);
    if (capacity.count() <= SHALLOW) {
      shrinkIfIdle();
    }
  }

  /** Tells the trees, the timers and the consumers of a message that is in its place. */
  void announce(QueueEntry entry, long notBefore) {
    version++;
    lookups.add(entry, notBefore != 0);
    setTimers(entry.key(), entry.message().expiration(), notBefore);
    if (notBefore == 0) {
      consumers.announce(entry);
    } else if (entry.deliveries() > 0) {
      mayDelayRedeliveries = true;
      if (delayedRedeliveries != null) {
        delayedRedeliveries.add(entry);
      }
    }
  }

  DelayedRedeliveries trackDelayedRedeliveries() {
    if (delayedRedeliveries == null) {
      delayedRedeliveries = new DelayedRedeliveries(this);
    }
    return delayedRedeliveries;
  }

  /** Frees whatever a message may have held up while it waited to be redelivered. */
  void endDelay(long key) {
    if (delayedRedeliveries != null) {
      boolean wasFirst = delayedRedeliveries.firstKey() == key;
      delayedRedeliveries.remove(key);
      if (wasFirst || delayedRedeliveries.isLost()) {
        consumers.wakeAll();
      }
    }
  }

  /** Learns that {@link #nextDue} has moved on. */
  void delaysReleased() {
    mayDelayRedeliveries &= hasDelays();
    if (delayedRedeliveries != null && (!hasDelays() || delayedRedeliveries.isLost())) {
      forgetDelayedRedeliveries();
    }
  }

  void forgetDelayedRedeliveries() {
    DelayedRedeliveries forgotten = delayedRedeliveries;
    if (forgotten != null) {
      boolean heldUpAny = forgotten.firstKey() != MessageKey.NONE || forgotten.isLost();
      forgotten.drop();
      delayedRedeliveries = null;
      consumers.revisit(heldUpAny ? SkippedKeys.ALL : SkippedKeys.NONE);
    }
  }

  void setTimers(long key, long expiration, long notBefore) {
    if (expiration != 0) {
      nextExpiry = Math.min(nextExpiry, expiration);
    }
    if (notBefore != 0
        && (notBefore < nextDue.time() || (notBefore == nextDue.time() && key < nextDue.key()))) {
      nextDue = new Timer(notBefore, key);
    }
  }

  /** Notes a message that is waiting in a store, without reading it unless a tree needs it. */
  void placeStored(long key, long expiration) {
    version++;
    head.spillFrom(key);
    lookups.addStored(key);
    setTimers(key, expiration, 0);
    consumers.announce(key, key + 1);
  }

  /** Notes that waiting messages from a key on may be on disk only. */
  void placeFrom(long key) {
    version++;
    head.spillFrom(key);
    consumers.announce(key, MessageKey.endOfBucket(MessageKey.bucket(key)));
  }

  /** Forgets all that was known of the messages from a sequence on, to learn it again from disk. */
  void rediscoverFrom(long sequence) {
    for (int lane = 0; lane < MessageKey.BUCKETS; lane++) {
      placeFrom(MessageKey.inBucket(lane, sequence));
    }
    lookups.dropAll();
    nextExpiry = 0;
    nextDue = Timer.FIRST;
  }

  /** Notes that the stores have messages from before the broker started. */
  void restore(long now) {
    version++;
    head.restore();
    nextExpiry = 0;
    nextDue = new Timer(now, 0);
    mayDelayRedeliveries = true;
  }

  /** Moves a waiting message, from the head or from beyond it, into flight. */
  InFlightMessage take(QueueConsumer consumer, QueueEntry entry, long now) {
    claim(entry);
    head.consumed(entry);
    consumer.activity.took(now);
    MessageGroup group = consumers.took(consumer, entry);
    return new InFlightMessage(queue, entry, horizon.deliveryCount(entry), group, now);
  }

  /** Returns what wakes the next consumer, if a take has left messages behind. */
  Runnable successor() {
    return head.count() > 0 || head.isSpilling() ? consumers.chooseOne() : Consumers.NOBODY;
  }

  /** Moves a waiting or delayed message into flight, for no consumer. */
  void claim(QueueEntry entry) {
    PriorityBucket lane = head.laneOf(entry.key());
    if (lane.find(entry.key()) != null) {
      head.takeOut(lane, lane.ceiling(entry.key()));
    } else {
      queue.storage.memory().charge(entry.cost());
    }
    lookups.remove(entry);
    if (entry.deliveries() > 0) {
      endDelay(entry.key());
    }
    backlog.markInFlight(entry);
    countInFlight(1, entry.message().size());
  }

  void countInFlight(long messages, long bytes) {
    inFlight += messages;
    inFlightBytes += bytes;
    version++;
    if (inFlight == 0) {
      shrinkIfIdle();
    }
  }

  /** A broker may have a hundred thousand queues, so one with no consumer keeps next to nothing. */
  void shrinkIfIdle() {
    if (consumers.count() == 0) {
      consumers.shrink();
      backlog.shrink();
      head.shrink(capacity.count() <= SHALLOW);
    }
  }

  /** Ends a message's flight, whatever has become of it. */
  void settle(InFlightMessage taken) {
    land(taken);
    countInFlight(-1, -taken.entry().message().size());
  }

  /** Lets memory forget that a message is in flight. */
  void land(InFlightMessage taken) {
    queue.storage.memory().release(taken.entry().cost());
    backlog.clearInFlight(taken.entry());
    consumers.settled(taken.owner());
  }

  /** Removes a waiting message that will never be delivered. */
  void discard(QueueEntry entry) {
    discard(entry.tier(), entry.key(), entry.message().size());
    lookups.remove(entry);
  }

  void discard(StoredEntry entry) {
    discard(entry.tier(), entry.key(), entry.indexed().size());
  }

  /** Removes messages that are on disk only, with one append to each store. */
  void discardAll(List<StoredEntry> entries) {
    for (StorageTier tier : StorageTier.values()) {
      List<StoredEntry> there = entries.stream().filter(entry -> entry.tier() == tier).toList();
      backlog.remove(tier, there.stream().map(StoredEntry::key).toList());
      there.forEach(entry -> endDelay(entry.key()));
      subtract(there.size(), there.stream().mapToLong(entry -> entry.indexed().size()).sum());
    }
  }

  private void discard(StorageTier tier, long key, int size) {
    backlog.remove(tier, List.of(key));
    head.forget(key);
    endDelay(key);
    subtract(1, size);
  }

  void subtract(long messages, long bytes) {
    capacity.remove(messages, bytes);
    removed += messages;
    version++;
    if (queue.description() != null) {
      queue.storage.totals().removed.add(messages);
    }
    lookups.dropIfStale(capacity.count());
    if (capacity.count() == 0) {
      shrinkIfIdle();
    }
  }

  /** Discards the waiting message that was sent first, and tells whether there was one. */
  boolean dropOldest(long now) {
    QueueEntry oldest = null;
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket lane = head.lane(number);
      while (lane.size() == 0 && lane.isSpilled()) {
        head.fill(lane, head.planReadBack(lane, now));
      }
      if (lane.size() > 0
          && (oldest == null
              || MessageKey.sequence(lane.get(0).key()) < MessageKey.sequence(oldest.key()))) {
        oldest = lane.get(0);
      }
    }
    if (oldest != null) {
      discard(oldest);
    }
    return oldest != null;
  }
}
