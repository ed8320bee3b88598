package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.link.Lender;
import io.spillway.message.EncodedMessage;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue or a subscription, safe for several threads. Messages arrive and are taken here. Its
 * {@link Room}, {@link InFlight} and {@link Gauge} share its monitor.
 *
 * <p>Lock order: a session's or transaction's lock, then one queue's monitor, then a store's. No
 * thread holds two queues' monitors, nor waits for a sync under one. Long work, such as a scan of
 * the backlog, is done in steps with the monitor released between them.
 */
public final class MessageQueue {
  final Storage storage;
  final Contents contents;
  final Timers timers;
  final Absorption absorption;
  private final QueueIdentity identity;
  private final Dispatcher dispatcher;
  private final Room room;
  private final InFlight inFlight;
  private final Gauge gauge;
  private long maintainAt = SpillMonitor.NEVER;
  private boolean readingAhead;
  private boolean paused;
  private boolean shutDown;
  private volatile boolean deleted;

  private MessageQueue(Storage storage, QueueIdentity identity) {
    this.identity = identity;
    this.storage = storage;
    this.contents = new Contents(storage, identity);

    this.timers = new Timers(contents);
    this.absorption = new Absorption(storage, contents);
    this.dispatcher = new Dispatcher(contents, timers, absorption);
    this.room = new Room(this);
    this.inFlight = new InFlight(this);
    this.gauge = new Gauge(this);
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

  /** Returns what an operator knows it by; null if it is the broker's own. */
  public @Nullable Description description() {
    return identity.description();
  }

  public Room room() {
    return room;
  }

  public InFlight inFlight() {
    return inFlight;
  }

  public Gauge gauge() {
    return gauge;
  }

  public synchronized QueueStatistics statistics() {
    Head head = contents.head;
    return new QueueStatistics(
        contents.capacity.count(),
        contents.capacity.bytes(),
        contents.inFlight,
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
  public void enqueue(List<QueueEntry> entries) {
    Runnable wakeUp;
    synchronized (this) {
      if (!isLive()) {
        return;
      }
      contents.backlog.reveal(MessageKey.sequence(entries.get(entries.size() - 1).key()));
      for (QueueEntry entry : entries) {
        contents.arrive(1, entry.message().size());
        contents.place(entry, notBefore(entry.message()));
      }
      wakeUp = arrived();
    }
    wakeUp.run();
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
  public boolean offer(QueueEntry entry) {
    Runnable wakeUp;
    synchronized (this) {
      if (!isOpen()) {
        return true;
      }
      // Counted now, since a consumer can find it on disk before we are told that it is there.
      contents.arrive(1, entry.message().size());
      if (entry.message().delayed() || !contents.head.wouldKeep(entry.key(), entry.cost())) {
        return false;
      }
      contents.place(entry, 0);
      wakeUp = arrived();
    }
    wakeUp.run();
    return true;
  }

  /** Learns that a message that it declined is in the spill files, or could not be put there. */
  public synchronized void spilled(QueueEntry entry, boolean written) {
    if (written && isOpen()) {
      contents.placeOnDisk(entry, notBefore(entry.message()));
      arrived().run();
    } else if (!written) {
      contents.subtract(1, entry.message().size());
    }
  }

  /**
   * Learns that a large transaction has committed, with what it added to each store and removed.
   */
  public synchronized void committed(
      long transactionId, long firstSequence, long count, Map<Home, Load> added, Load removed) {
    if (!isLive()) {
      return;
    }
    contents.backlog.reveal(firstSequence + count - 1);
    added.forEach(
        (home, load) -> {
          contents.arrive(load.count(), load.bytes());
          absorption.add(transactionId, home, firstSequence);
        });
    contents.countInFlight(-removed.count(), -removed.bytes());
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

  private Runnable arrived() {
    contents.head.shedTo(settings().highWatermark());
    schedule();
    return contents.consumers.chooseOne();
  }

  // Consuming

  public synchronized void addConsumer(QueueConsumer consumer) {
    consumer.activity.opened(storage.now());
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

  /** Stops or resumes deliveries. Consumers that ask meanwhile find nothing, and may stand by. */
  public synchronized void setPaused(boolean value) {
    paused = value;
    if (!paused) {
      contents.consumers.wakeAll();
    }
  }

  public synchronized boolean isPaused() {
    return paused;
  }

  /** Takes the next message for a consumer. If there is none, it may stand by to be woken. */
  public @Nullable Taken take(QueueConsumer consumer, Lender.Want want) {
    return take(consumer, want, size -> true);
  }

  /**
   * As {@link #take(QueueConsumer, Lender.Want)}, within a budget of the caller's.
   *
   * @param admit asked, under the queue's lock and perhaps several times, with the size of a
   *     message that is about to be read or taken. After a no, the consumer does not stand by.
   */
  public @Nullable Taken take(QueueConsumer consumer, Lender.Want want, LongPredicate admit) {
    while (true) {
      Taken taken;
      long horizonPosition;
      Runnable wakeUp;
      synchronized (this) {
        contents.consumers.standDown(consumer);
        if (!isOpen() || consumer.isClosed()) {
          return null;
        }
        long now = storage.now();
        consumer.activity.asked(now);
        QueueEntry entry = paused ? null : dispatcher.search(consumer, now);
        if (entry == null) {
          schedule();
          if (!paused && dispatcher.isUnfinished()) {
            continue;
          }
          consumer.activity.foundNothing = !paused;
          if (want == Lender.Want.WAITING || want == Lender.Want.STANDING) {
            contents.consumers.standBy(consumer);
          }
          return null;
        }
        boolean ahead = want == Lender.Want.AHEAD || want == Lender.Want.STANDING;
        if ((ahead && contents.consumers.decidesGroup(consumer, entry))
            || !admit.test(entry.message().size())) {
          contents.consumers.wakeOne(); // This one may have been woken for it.
          return null;
        }
        horizonPosition = contents.horizon.cover(entry);
        taken = contents.take(this, consumer, entry, now);
        readingAhead |= contents.head.isAtLowWatermark();
        schedule();
        wakeUp = contents.successor();
      }
      wakeUp.run();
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
      inFlight.giveBack(List.of(taken), false);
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

  // Upkeep

  /** Does a piece of any background work that is due, and returns when there will be more. */
  synchronized long maintain() {
    long now = storage.now();
    if (maintainAt <= now && isLive()) {
      maintainAt = SpillMonitor.NEVER; // If this fails, the next use of the queue asks again.
      storage.monitor().watch(this, SpillMonitor.NEVER);
      timers.releaseDue(now);
      timers.sweep(now);
      timers.goOnCounting(now);
      if (!absorption.isDone()) {
        absorption.step();
      }
      if (readingAhead && contents.head.canReadAhead()) {
        readingAhead = contents.head.readAhead(now);
      }
      readingAhead &= contents.head.canReadAhead();
      schedule();
    }
    return maintainAt;
  }

  void schedule() {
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

  boolean isLive() {
    return !deleted && !shutDown;
  }

  /** As {@link #isLive}, but fails if the broker has been closed. */
  boolean isOpen() {
    if (shutDown) {
      throw new BrokerException(BrokerException.Reason.UNAVAILABLE, "The broker has been closed.");
    }
    return !deleted;
  }
}
