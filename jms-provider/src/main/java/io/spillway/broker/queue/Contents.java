package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.store.command.Command;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of one queue's messages, in memory or not. Each way in and out is here, so that the head, the
 * backlog, the depth, the look-up trees and the consumers' cursors stay in step.
 */
final class Contents {
  final Backlog backlog;
  final Head head;
  final Capacity capacity;
  final Lookups lookups;
  final DeliveryHorizon horizon;
  final Consumers consumers;
  private final MemoryBudget memory;
  private final @Nullable Totals totals;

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

  /** While this is false, counting the delayed messages need not ask a store. */
  boolean mayHaveDelays;

  Contents(Storage storage, QueueIdentity identity) {
    long queueId = identity.id();
    QueueSettings settings = identity.settings();
    totals = identity.description() == null ? null : storage.totals();
    memory = storage.memory();
    backlog = new Backlog(storage, queueId, identity.definition());
    head = new Head(storage, backlog, settings);
    capacity = new Capacity(settings);
    lookups = new Lookups(storage.lookups(), head, backlog);
    horizon = new DeliveryHorizon(backlog, queueId);
    consumers = new Consumers(horizon, storage::now);
  }

  void arrive(long messages, long bytes) {
    capacity.add(messages, bytes);
    added += messages;
    if (totals != null) {
      totals.added.add(messages);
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
      know(entry, 0);
    } else {
      if (entry.home() == Home.MEMORY) {
        backlog.submit(Home.SPILL, List.of(entry.toAdd(backlog.queueId(), notBefore)));
      }
      placeOnDisk(entry, notBefore);
    }
  }

  /** Notes a message that is in a store and is not to be kept in memory. */
  void placeOnDisk(QueueEntry entry, long notBefore) {
    if (notBefore == 0) {
      head.spillFrom(entry.key());
    }
    know(entry, notBefore);
  }

  private void know(QueueEntry entry, long notBefore) {
    version++;
    lookups.add(entry);
    setTimers(entry.key(), entry.message().expiration(), notBefore);
    if (notBefore == 0) {
      consumers.announce(entry);
    }
  }

  void setTimers(long key, long expiration, long notBefore) {
    mayHaveDelays |= notBefore != 0;
    if (expiration != 0) {
      nextExpiry = Math.min(nextExpiry, expiration);
    }
    if (notBefore != 0
        && (notBefore < nextDue.time() || (notBefore == nextDue.time() && key < nextDue.key()))) {
      nextDue = new Timer(notBefore, key);
    }
  }

  /** Notes that waiting messages from a key on may be on disk only. */
  void placeFrom(long key) {
    version++;
    head.spillFrom(key);
    consumers.announceFrom(key);
  }

  /** Forgets all that was known of the messages from a sequence on, to learn it again from disk. */
  void rediscoverFrom(long sequence) {
    for (int lane = 0; lane < MessageKey.LANES; lane++) {
      placeFrom(MessageKey.inLane(lane, sequence));
    }
    lookups.dropAll();
    nextExpiry = 0;
    mayHaveDelays = true;
  }

  /** Moves a waiting message, from the head or from beyond it, into flight. */
  Taken take(MessageQueue queue, QueueConsumer consumer, QueueEntry entry, long now) {
    claim(entry);
    consumer.activity.took(now);
    GroupOwner owner = consumers.took(consumer, entry);
    return new Taken(queue, entry, horizon.deliveryCount(entry), owner, now);
  }

  /** Returns what wakes the next consumer, if a take has left messages behind. */
  Runnable successor() {
    return head.count() > 0 || head.isSpilling() ? consumers.chooseOne() : Consumers.NOBODY;
  }

  /** Moves a waiting or delayed message into flight, for no consumer. */
  void claim(QueueEntry entry) {
    Lane lane = head.laneOf(entry.key());
    if (lane.find(entry.key()) != null) {
      head.takeOut(lane, lane.ceiling(entry.key()));
    } else {
      memory.charge(entry.cost());
    }
    backlog.markInFlight(entry);
    countInFlight(1, entry.message().size());
  }

  void countInFlight(long messages, long bytes) {
    inFlight += messages;
    inFlightBytes += bytes;
    version++;
  }

  /** Ends a message's flight, whatever has become of it. */
  void settle(Taken taken) {
    land(taken);
    countInFlight(-1, -taken.entry().message().size());
  }

  /** Lets memory forget that a message is in flight. */
  void land(Taken taken) {
    memory.release(taken.entry().cost());
    backlog.clearInFlight(taken.entry());
    consumers.settled(taken.owner());
  }

  /** Removes a waiting message that will never be delivered. */
  void discard(QueueEntry entry) {
    lookups.remove(entry);
    discard(entry.home(), entry.key(), entry.message().size());
  }

  void discard(StoredEntry entry) {
    discard(entry.home(), entry.key(), entry.indexed().size());
  }

  /** Removes messages that are on disk only, with one append to each store. */
  void discardAll(List<StoredEntry> entries) {
    for (Home home : backlog.homes()) {
      List<Command> removes = new ArrayList<>();
      long bytes = 0;
      for (StoredEntry entry : entries) {
        if (entry.home() == home) {
          removes.add(new RemoveMessageCommand(backlog.queueId(), entry.key()));
          bytes += entry.indexed().size();
        }
      }
      backlog.submit(home, removes);
      subtract(removes.size(), bytes);
    }
  }

  private void discard(Home home, long key, int size) {
    backlog.remove(home, key);
    head.forget(key);
    subtract(1, size);
  }

  void subtract(long messages, long bytes) {
    capacity.remove(messages, bytes);
    removed += messages;
    version++;
    if (totals != null) {
      totals.removed.add(messages);
    }
    lookups.dropIfStale(capacity.count());
  }

  /** Discards the waiting message that was sent first, and tells whether there was one. */
  boolean dropOldest(long now) {
    QueueEntry oldest = null;
    for (int number = 0; number < MessageKey.LANES; number++) {
      Lane lane = head.lane(number);
      while (lane.size() == 0 && lane.isSpilled()) {
        head.readBack(lane, now);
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
