package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.store.index.IndexEntry;
import java.util.ArrayList;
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

  /** Learns that messages have been removed from their stores, if they were in any. */
  public void removed(List<Taken> messages) {
    synchronized (queue) {
      long bytes = 0;
      for (Taken taken : messages) {
        contents.settle(taken);
        contents.lookups.remove(taken.entry());
        bytes += taken.entry().message().size();
      }
      if (queue.isLive()) {
        contents.subtract(messages.size(), bytes);
      }
    }
  }

  /**
   * Learns that a store now knows which transaction holds a message, so memory need not.
   *
   * @param owners that transaction's holds on groups here, which last until {@link #letGo}
   */
  public void heldOnDisk(Taken taken, Set<GroupOwner> owners) {
    synchronized (queue) {
      GroupOwner owner = taken.owner();
      if (owner != null && owners.add(owner)) {
        owner.unsettled++;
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

  /** Ends the holds on groups of a transaction that no longer has any message on disk here. */
  public void letGo(Set<GroupOwner> owners) {
    synchronized (queue) {
      owners.forEach(contents.consumers::settled);
      owners.clear();
    }
  }

  /** Reads back messages that a transaction holds on disk. */
  public List<Taken> repossess(Home home, List<IndexEntry> held) {
    synchronized (queue) {
      if (!queue.isOpen()) {
        return List.of();
      }
      long now = queue.storage.now();
      List<Taken> messages = new ArrayList<>();
      for (QueueEntry entry :
          contents.backlog.load(held.stream().map(each -> new StoredEntry(each, home)).toList())) {
        queue.storage.memory().charge(entry.cost());
        contents.backlog.markInFlight(entry);
        messages.add(new Taken(queue, entry, contents.horizon.deliveryCount(entry), null, now));
      }
      return messages;
    }
  }

  /** Has messages flagged as redelivered from now on, at the cost of no attempt. */
  public void doubt(List<Taken> messages) {
    synchronized (queue) {
      messages.forEach(taken -> contents.horizon.doubt(taken.key()));
    }
  }

  /** Puts messages back in their places, with one more attempt used up if they were seen. */
  public void giveBack(List<Taken> messages, boolean seen) {
    giveBack(messages, seen, queue.settings());
  }

  /** As {@link #giveBack(List, boolean)}, with the redelivery delays of a client's own policy. */
  public void giveBack(List<Taken> messages, boolean seen, QueueSettings policy) {
    synchronized (queue) {
      if (queue.isLive()) {
        new Redelivery(contents, policy).giveBack(messages, seen, queue.storage.now());
        queue
            .gauge()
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
