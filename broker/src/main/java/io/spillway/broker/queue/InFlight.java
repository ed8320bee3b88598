package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.store.index.IndexEntry;
import java.util.List;
import java.util.Set;

/** What becomes of the messages that have been taken from one queue. Guarded by its monitor. */
public final class InFlight {
  private final MessageQueue queue;
  private final Contents contents;

  InFlight(MessageQueue queue) {
    this.queue = queue;
    this.contents = queue.contents;
  }

  /** Notes that an acknowledged message has been removed from its store, if it was in one. */
  public void removed(InFlightMessage message) {
    synchronized (queue) {
      contents.settle(message);
      if (queue.isLive()) {
        contents.subtract(1, message.size());
        queue.schedule();
      }
    }
  }

  /** Learns that messages have been removed from their stores, if they were in any. */
  public void removed(List<InFlightMessage> messages) {
    synchronized (queue) {
      long bytes = 0;
      for (InFlightMessage taken : messages) {
        contents.settle(taken);
        bytes += taken.entry().message().size();
      }
      if (queue.isLive()) {
        contents.subtract(messages.size(), bytes);
        queue.schedule();
      }
    }
  }

  /**
   * Learns that a store now knows which transaction holds a message, so memory need not.
   *
   * @param owners that transaction's holds on groups here, which last until {@link #letGo}
   */
  public void heldOnDisk(InFlightMessage taken, Set<GroupOwner> owners) {
    synchronized (queue) {
      if (taken.owner() != null) {
        contents.consumers.holds().holdOnDisk(taken.owner(), owners);
      }
      contents.land(taken);
    }
  }

  /** Learns of messages that a prepared branch has held since before a restart. */
  public void restore(Load held) {
    synchronized (queue) {
      contents.countInFlight(held.count(), held.bytes());
    }
  }

  /**
   * Keeps later messages from overtaking one that a prepared branch has held since before a
   * restart.
   *
   * @param owners as for {@link #heldOnDisk}
   */
  public void restoreHold(StorageTier tier, IndexEntry held, Set<GroupOwner> owners) {
    synchronized (queue) {
      long group = groupOf(new StoredEntry(held, tier));
      boolean exclusive = queue.settings().exclusive();
      if (exclusive || group != MessageGroup.NO_ID) {
        contents.consumers.holds().restore(group, exclusive, owners);
      }
    }
  }

  private long groupOf(StoredEntry entry) {
    try {
      return MessageGroups.idOf(contents.backlog.load(List.of(entry)).get(0).message());
    } catch (RuntimeException e) {
      return MessageGroup.NO_ID; // This must not stop a start. Its next consumer is told.
    }
  }

  /** Ends the holds on groups of a transaction that no longer has any message on disk here. */
  public void letGo(Set<GroupOwner> owners) {
    synchronized (queue) {
      owners.forEach(owner -> contents.consumers.holds().endTransaction(owner));
      owners.clear();
      contents.shrinkIfIdle();
    }
  }

  /** Has messages flagged as redelivered from now on, at the cost of no attempt. */
  public void doubt(List<InFlightMessage> messages) {
    synchronized (queue) {
      messages.forEach(taken -> contents.horizon.doubt(taken.key()));
    }
  }

  /** Puts messages back in their places, with one more attempt used up if they were seen. */
  public void giveBack(List<InFlightMessage> messages, boolean seen) {
    giveBack(messages, seen, queue.settings());
  }

  /** As {@link #giveBack(List, boolean)}, with the redelivery delays of a client's own policy. */
  public void giveBack(List<InFlightMessage> messages, boolean seen, QueueSettings policy) {
    synchronized (queue) {
      if (queue.isLive()) {
        new Redelivery(contents, policy).giveBack(messages, seen, queue.storage.now());
        queue
            .meter()
            .count(
                MessageEvent.REDELIVERED,
                seen ? messages.size() : 0,
                "It was not acknowledged, and will be delivered again.");
        queue.schedule();
      } else {
        messages.forEach(contents::settle);
      }
    }
  }
}
