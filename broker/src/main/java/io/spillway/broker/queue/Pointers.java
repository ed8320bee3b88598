package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.store.command.Command;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What {@link InFlight} does for messages with their bodies, done for pointers to one queue's
 * messages. Only {@link #load} reads a body. Guarded by that queue's monitor.
 */
public final class Pointers {
  private final MessageQueue queue;
  private final Contents contents;

  public Pointers(MessageQueue queue) {
    this.queue = queue;
    this.contents = queue.contents;
  }

  /** Learns that messages have been removed from their stores. */
  public void removed(List<MessagePointer> messages) {
    synchronized (queue) {
      long bytes = 0;
      for (MessagePointer message : messages) {
        settle(message);
        bytes += message.size();
      }
      if (queue.isLive()) {
        contents.subtract(messages.size(), bytes);
      }
    }
  }

  /** As {@link InFlight#heldOnDisk}. */
  public void heldOnDisk(MessagePointer message, Set<GroupOwner> owners) {
    synchronized (queue) {
      if (message.owner() != null) {
        contents.consumers.holds().holdOnDisk(message.owner(), owners);
      }
      forget(message);
    }
  }

  /** Returns pointers to messages that a transaction holds on disk. */
  public List<MessagePointer> repossess(StorageTier tier, List<IndexEntry> held) {
    synchronized (queue) {
      long now = queue.storage.now();
      List<MessagePointer> messages = new ArrayList<>(held.size());
      for (IndexEntry entry : held) {
        contents.backlog.markInFlight(entry.key());
        messages.add(MessagePointer.toHeld(queue, tier, entry, now));
      }
      queue.storage.memory().charge((long) MessagePointer.COST * held.size());
      return messages;
    }
  }

  /** Reads the messages, which take the pointers' places. If it throws, nothing has changed. */
  public List<InFlightMessage> load(List<MessagePointer> messages) {
    synchronized (queue) {
      List<InFlightMessage> loaded = new ArrayList<>(messages.size());
      long extraBytes = 0;
      for (MessagePointer message : messages) {
        StoredEntry stored = requireNonNull(contents.backlog.find(message.key()), "It has gone");
        QueueEntry entry = contents.backlog.load(List.of(stored)).get(0);
        int count = contents.horizon.deliveryCount(entry);
        loaded.add(
            new InFlightMessage(queue, entry, count, message.owner(), message.takenAtMillis()));
        extraBytes += entry.cost() - message.cost();
      }
      queue.storage.memory().charge(extraBytes);
      return loaded;
    }
  }

  /** As {@link InFlight#doubt}. */
  public void doubt(List<MessagePointer> messages) {
    synchronized (queue) {
      messages.forEach(message -> contents.horizon.doubt(message.key()));
    }
  }

  /**
   * Puts messages back in their places at once, with one more attempt used up if they were seen. If
   * it throws they are all still in flight, and it may be called again.
   */
  public void giveBack(List<MessagePointer> messages, boolean seen) {
    synchronized (queue) {
      if (queue.isLive()) {
        StorageTier.STORES.forEach(tier -> recordReturns(tier, messages, seen));
        for (MessagePointer message : messages) {
          // Consumers look only once the monitor is free, and so after the messages are settled.
          contents.placeStored(message.key(), message.expiration());
        }
        queue
            .meter()
            .count(
                MessageEvent.REDELIVERED,
                seen ? messages.size() : 0,
                "It was not acknowledged, and will be delivered again.");
        queue.schedule();
      }
      messages.forEach(this::settle);
    }
  }

  private void recordReturns(StorageTier tier, List<MessagePointer> messages, boolean seen) {
    List<Command> returns = new ArrayList<>();
    for (MessagePointer message : messages) {
      if (message.tier() == tier && (seen || message.heldInIndex())) {
        int deliveries = message.deliveries() + (seen ? 1 : 0);
        returns.add(new ReturnMessageCommand(queue.id(), message.key(), deliveries, 0));
      }
    }
    if (!returns.isEmpty()) {
      queue.storage.log(tier).commitReturns(returns);
    }
  }

  private void settle(MessagePointer message) {
    forget(message);
    contents.countInFlight(-1, -message.size());
  }

  private void forget(MessagePointer message) {
    queue.storage.memory().release(message.cost());
    contents.backlog.clearInFlight(message.key());
    contents.consumers.settled(message.owner());
  }
}
