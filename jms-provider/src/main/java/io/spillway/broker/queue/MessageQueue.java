package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.config.WhenFull;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.link.Lender;
import io.spillway.message.EncodedMessage;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A queue or a subscription, safe for several threads.
 *
 * <p>Lock order: a session's or transaction's lock, then one queue's monitor, then a store's. No
 * thread holds two queues' monitors, nor waits for a sync under one. Long work, such as a scan of
 * the backlog, is done in steps with the monitor released between them.
 */
public final class MessageQueue {
  private final QueueIdentity identity;
  private final Storage storage;
  private final Contents contents;
  private final Dispatcher dispatcher;
  private final Timers timers;
  private final Absorption absorption;
  private final Redelivery redelivery;
  private long maintainAt = SpillMonitor.NEVER;
  private boolean readingAhead;
  private boolean shutDown;
  private volatile boolean deleted;

  private MessageQueue(Storage storage, QueueIdentity identity) {
    this.identity = identity;
    this.storage = storage;
    this.contents =
        new Contents(storage, identity.id(), identity.definition(), identity.settings());

    this.timers = new Timers(contents);
    this.absorption = new Absorption(storage, contents);
    this.dispatcher = new Dispatcher(contents, timers, absorption);
    this.redelivery = new Redelivery(contents, identity.settings());
  }

  /** Makes an empty queue. Nothing is written until a message needs it. */
  public static MessageQueue create(Storage storage, QueueIdentity identity) {
    var queue = new MessageQueue(storage, identity);
    storage.monitor().add(queue);
    return queue;
  }

  /** Takes up what a store holds for this queue, all of which starts out on disk only. */
  public synchronized void restore(Home home, StoredQueue stored) {
    contents.backlog.foundIn(home);
    contents.backlog.reveal(storage.takeNumbers(0) - 1);
    contents.capacity.add(stored.count(), stored.bytes());
    if (home == Home.JOURNAL) {
      contents.horizon.restore(stored.horizon());
    }
    if (stored.count() > 0) {
      contents.rediscoverFrom(0);
      contents.nextDue = new Timer(storage.now(), 0);
      schedule();
    }
  }

  public long id() {
    return identity.id();
  }

  public boolean isDurable() {
    return identity.durable();
  }

  public QueueSettings settings() {
    return identity.settings();
  }

  public synchronized QueueStatistics statistics() {
    Head head = contents.head;
    return new QueueStatistics(
        contents.capacity.count(),
        contents.capacity.bytes(),
        head.count(),
        head.bytes(),
        head.isSpilling(),
        contents.consumers.count(),
        contents.backlog.messagesRead());
  }

  @Override
  public String toString() {
    return identity.label();
  }

  // Arriving

  /** Makes sure that a store knows this queue before it is given messages for it. */
  public void defineIn(Home home) {
    if (!contents.backlog.homes().contains(home)) {
      synchronized (this) {
        if (isOpen()) {
          contents.backlog.definedIn(home);
        }
      }
    }
  }

  /** Makes messages visible that are now durable in the journal. */
  public synchronized void enqueue(List<QueueEntry> entries) {
    if (deleted || shutDown) {
      return;
    }
    contents.backlog.reveal(MessageKey.sequence(entries.get(entries.size() - 1).key()));
    for (QueueEntry entry : entries) {
      contents.capacity.add(1, entry.message().size());
      contents.place(entry, notBefore(entry.message()));
    }
    arrived();
  }

  /** Tells whether a message that is not journalled would have to be written to disk. */
  public synchronized boolean wouldSpill(EncodedMessage message) {
    return message.delayed()
        || !contents.head.wouldKeep(
            MessageKey.endOfLane(MessageKey.lane(MessageKey.of(message.priority(), 0))),
            QueueEntry.costOf(message.size()));
  }

  /**
   * Takes a message into memory if it can. If not, the caller spills it and calls {@link #spilled}.
   */
  public synchronized boolean offer(QueueEntry entry) {
    if (!isOpen()) {
      return true;
    }
    // Counted now, since a consumer can find it on disk before we are told that it is there.
    contents.capacity.add(1, entry.message().size());
    if (entry.message().delayed() || !contents.head.wouldKeep(entry.key(), entry.cost())) {
      return false;
    }
    contents.place(entry, 0);
    arrived();
    return true;
  }

  /** Learns that a message that it declined is in the spill files, or could not be put there. */
  public synchronized void spilled(QueueEntry entry, boolean written) {
    if (written && isOpen()) {
      contents.placeOnDisk(entry, notBefore(entry.message()));
      arrived();
    } else if (!written) {
      contents.subtract(1, entry.message().size());
    }
  }

  /**
   * Learns that a large transaction has committed, with what it added to each store and removed.
   */
  public synchronized void committed(
      long transactionId, long firstSequence, long count, Map<Home, Load> added, Load removed) {
    if (deleted || shutDown) {
      return;
    }
    contents.backlog.reveal(firstSequence + count - 1);
    added.forEach(
        (home, load) -> {
          contents.capacity.add(load.count(), load.bytes());
          absorption.add(transactionId, home, firstSequence);
        });
    contents.subtract(removed.count(), removed.bytes());
    for (int i = 0; i < added.size(); i++) {
      absorption.step();
    }
    contents.consumers.wakeAll();
    schedule();
  }

  public static long notBefore(EncodedMessage message) {
    return message.delayed() ? Math.max(1, message.deliveryTime()) : 0;
  }

  private void arrived() {
    contents.head.shedTo(settings().highWatermark());
    contents.consumers.wakeOne();
    schedule();
  }

  // Room

  public boolean hasLimit() {
    return settings().maxMessages() != Long.MAX_VALUE || settings().maxBytes() != Long.MAX_VALUE;
  }

  /** Returns the limit that this load would exceed even in an empty queue; null if none. */
  public @Nullable String limitBelow(Load load) {
    return Capacity.exceededBy(settings(), load);
  }

  /** Reserves room. If there is none, joins the line and returns the limit that is in the way. */
  public synchronized @Nullable String tryReserve(Ticket ticket, Load need) {
    String obstacle = isOpen() ? contents.capacity.obstacle(ticket, need) : null;
    while (obstacle != null && settings().whenFull() == WhenFull.DROP_OLDEST && dropOldest()) {
      obstacle = contents.capacity.obstacle(ticket, need);
    }
    if (obstacle == null) {
      contents.capacity.reserve(need);
    } else {
      contents.capacity.joinLine(ticket, need);
    }
    return obstacle;
  }

  /** Reserves room whether or not there is any, for a promise made before a restart. */
  public synchronized void reserve(Load need) {
    contents.capacity.reserve(need);
  }

  /**
   * Makes a change that room was reserved for, and returns how much the queue grew. The reserved
   * room shrinks by as much in the same step, so that other senders never see it taken twice.
   */
  public synchronized Load spendReserved(Runnable change) {
    Capacity capacity = contents.capacity;
    var before = new Load(capacity.count(), capacity.bytes());
    change.run();
    Load growth = new Load(capacity.count(), capacity.bytes()).minus(before);
    capacity.reserve(Load.NONE.minus(growth));
    return growth;
  }

  public synchronized void release(Load reserved) {
    contents.capacity.release(reserved);
  }

  public synchronized void leaveLine(Ticket ticket) {
    contents.capacity.leaveLine(ticket);
  }

  /** Discards the waiting message that was sent first, and tells whether there was one. */
  public synchronized boolean dropOldest() {
    while (!absorption.isDone()) {
      absorption.step();
    }
    return contents.dropOldest(storage.now());
  }

  // Consuming

  public synchronized void addConsumer(QueueConsumer consumer) {
    contents.consumers.add(consumer);
  }

  public synchronized void removeConsumer(QueueConsumer consumer) {
    contents.consumers.remove(consumer);
  }

  public void withdraw(QueueConsumer consumer) {
    if (consumer.standsBy) {
      synchronized (this) {
        contents.consumers.withdraw(consumer);
      }
    }
  }

  /** Takes the next message for a consumer. If there is none, it may stand by to be woken. */
  public @Nullable Taken take(QueueConsumer consumer, Lender.Want want) {
    while (true) {
      Taken taken;
      long horizonPosition;
      synchronized (this) {
        contents.consumers.standDown(consumer);
        if (!isOpen() || consumer.isClosed()) {
          return null;
        }
        QueueEntry entry = dispatcher.search(consumer, storage.now());
        if (entry == null) {
          schedule();
          if (dispatcher.isUnfinished()) {
            continue;
          }
          if (want == Lender.Want.WAITING) {
            contents.consumers.standBy(consumer);
          }
          return null;
        }
        if (want == Lender.Want.AHEAD && contents.consumers.decidesGroup(consumer, entry)) {
          return null;
        }
        horizonPosition = contents.horizon.cover(entry);
        taken = contents.take(this, consumer, entry);
        readingAhead |= contents.head.isAtLowWatermark();
        schedule();
      }
      return afterSync(taken, horizonPosition);
    }
  }

  private Taken afterSync(Taken taken, long position) {
    try {
      if (!storage.journal().isSynced(position)) {
        storage.journal().await(position);
      }
      return taken;
    } catch (RuntimeException e) {
      giveBack(List.of(taken), false);
      throw e;
    }
  }

  /** Returns the next messages that a browser selects; none at the end. */
  public List<Delivery> browse(Browser browser) {
    List<Delivery> page = List.of();
    while (page.isEmpty()) {
      synchronized (this) {
        if (!isOpen() || browser.isAtEnd()) {
          break;
        }
        long now = storage.now();
        if (!absorption.isDone()) {
          absorption.step();
        } else if (!timers.releaseDue(now)) {
          page = browser.step(contents, now);
        }
        schedule();
      }
    }
    return page;
  }

  // Settling

  /** Learns that a message in flight has been removed from its store, if it was in one. */
  public synchronized void removed(Taken taken) {
    contents.land(taken);
    if (!deleted && !shutDown) {
      contents.lookups.remove(taken.entry());
      contents.subtract(1, taken.entry().message().size());
    }
  }

  /**
   * Learns that a store now knows which transaction holds a message, so memory need not.
   *
   * @param owners that transaction's holds on groups here, which last until {@link #letGo}
   */
  public synchronized void heldOnDisk(Taken taken, Set<GroupOwner> owners) {
    GroupOwner owner = taken.owner();
    if (owner != null && owners.add(owner)) {
      owner.unsettled++;
    }
    contents.land(taken);
  }

  /** Ends the holds on groups of a transaction that no longer has any message on disk here. */
  public synchronized void letGo(Set<GroupOwner> owners) {
    owners.forEach(contents.consumers::settled);
    owners.clear();
  }

  /** Reads back messages that a transaction holds on disk, which puts them in flight again. */
  public synchronized List<Taken> repossess(Home home, List<IndexEntry> held) {
    if (!isOpen()) {
      return List.of();
    }
    List<Taken> messages = new ArrayList<>();
    for (QueueEntry entry :
        contents.backlog.load(held.stream().map(each -> new StoredEntry(each, home)).toList())) {
      storage.memory().charge(entry.cost());
      contents.backlog.markInFlight(entry);
      messages.add(new Taken(this, entry, contents.horizon.deliveryCount(entry), null));
    }
    return messages;
  }

  /** Has messages in flight flagged as redelivered from now on, at the cost of no attempt. */
  public synchronized void doubt(List<Taken> messages) {
    messages.forEach(taken -> contents.horizon.doubt(taken.entry()));
  }

  /** Puts messages back in their places, with one more attempt used up if they were seen. */
  public synchronized void giveBack(List<Taken> messages, boolean seen) {
    if (deleted || shutDown) {
      messages.forEach(contents::land);
    } else {
      redelivery.giveBack(messages, seen, storage.now());
      schedule();
    }
  }

  // Upkeep

  /** Does a piece of any background work that is due, and returns when there will be more. */
  synchronized long maintain() {
    long now = storage.now();
    if (maintainAt <= now && !deleted && !shutDown) {
      maintainAt = SpillMonitor.NEVER; // If this fails, the next use of the queue asks again.
      storage.monitor().watch(this, SpillMonitor.NEVER);
      timers.releaseDue(now);
      timers.sweep(now);
      if (!absorption.isDone()) {
        absorption.step();
      }
      if (readingAhead && contents.head.canReadAhead()) {
        contents.head.readAhead(now);
      }
      readingAhead &= contents.head.canReadAhead();
      schedule();
    }
    return maintainAt;
  }

  private void schedule() {
    long at = readingAhead || !absorption.isDone() ? 0 : timers.next();
    if (at < maintainAt) {
      maintainAt = at;
      storage.monitor().watch(this, at);
    }
  }

  /** Moves half of the head to disk, and tells whether it could. */
  synchronized boolean shedHalf() {
    boolean able = !shutDown && storage.diskFloor().admit(contents.head.bytes() / 2);
    if (able) {
      readingAhead = false;
      contents.head.shedTo(contents.head.count() / 2);
    }
    return able;
  }

  /** Deletes the queue and its messages. Whatever is sent to it afterwards is dropped. */
  public synchronized void delete() {
    if (!deleted) {
      deleted = true;
      storage.monitor().remove(this);
      absorption.clear();
      contents.head.clear();
      contents.lookups.dropAll();
      contents.subtract(contents.capacity.count(), contents.capacity.bytes());
      contents.backlog.delete();
    }
  }

  public boolean isDeleted() {
    return deleted;
  }

  /** Saves what is only in memory, for an orderly close. Nothing may be in flight. */
  public synchronized void shutDown() {
    if (!identity.durable()) {
      delete();
    } else if (!deleted) {
      contents.head.shedTo(0);
      contents.horizon.surrender();
    }
    shutDown = true;
  }

  private boolean isOpen() {
    if (shutDown) {
      throw new BrokerException(BrokerException.Reason.UNAVAILABLE, "The broker has been closed.");
    }
    return !deleted;
  }
}
