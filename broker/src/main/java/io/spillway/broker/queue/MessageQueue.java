package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.WouldBlock;
import io.spillway.message.EncodedMessage;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A queue or a subscription, safe for several threads. Messages arrive and are taken here. Its
 * {@link QueueQuota}, {@link InFlight} and {@link QueueMeter} share its monitor.
 *
 * <p>Lock order: a session's or transaction's lock, then one queue's monitor, then a store's. No
 * thread holds two queues' monitors, nor waits for a sync under one. Long work, such as a scan of
 * the backlog, is done in steps with the monitor released between them.
 */
public final class MessageQueue {
  private static final long RETRY_MILLIS = 1000;

  final Storage storage;
  final Contents contents;
  final Timers timers;
  final CommitMerger merger;
  private final QueueIdentity identity;
  private final QueueQuota room;
  private final QueueMeter meter;
  private @Nullable Expiry expiry;
  private long maintainAt = SpillMonitor.NEVER;
  private boolean readingAhead;
  private boolean paused;
  private boolean shutDown;
  private volatile boolean deleted;

  private MessageQueue(Storage storage, QueueIdentity identity) {
    this.identity = identity;
    this.storage = storage;
    this.contents = new Contents(this, storage, identity);
    this.timers = new Timers(contents);
    this.merger = new CommitMerger(contents);
    this.room = new QueueQuota(this);
    this.meter = new QueueMeter(this);
  }

  /** Makes an empty queue. Nothing is written until a message needs it. */
  public static MessageQueue create(Storage storage, QueueIdentity identity) {
    var queue = new MessageQueue(storage, identity);
    storage.monitor().add(queue);
    return queue;
  }

  /** Takes up what a store holds for this queue, all of which starts out on disk only. */
  public synchronized void restore(StorageTier tier, StoredQueue stored) {
    contents.backlog.foundIn(tier);
    contents.backlog.reveal(storage.takeNumbers(0) - 1);
    contents.capacity.add(stored.count(), stored.bytes());
    if (tier == StorageTier.JOURNAL) {
      contents.horizon.restore(stored.horizon());
    }
    if (stored.count() > 0) {
      contents.restore(storage.now());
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
  public @Nullable QueueDescription description() {
    return identity.description();
  }

  public QueueQuota quota() {
    return room;
  }

  public InFlight inFlight() {
    return new InFlight(this);
  }

  public QueueMeter meter() {
    return meter;
  }

  public synchronized QueueStatistics statistics() {
    MessageCache head = contents.head;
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
    return identity.toString();
  }

  // Arriving

  /** Makes sure that a store knows this queue before it is given messages for it. */
  public void defineIn(StorageTier tier) {
    if (!contents.backlog.tiers().contains(tier)) {
      synchronized (this) {
        if (isOpen()) {
          contents.backlog.definedIn(tier);
        }
      }
    }
  }

  /** Makes a message visible that is now durable in the journal. */
  public void enqueue(QueueEntry entry) {
    Runnable wakeUp;
    synchronized (this) {
      if (!isLive()) {
        return;
      }
      contents.backlog.reveal(MessageKey.sequence(entry.key()));
      contents.arrive(1, entry.message().size());
      contents.place(entry, notBefore(entry.message()));
      wakeUp = arrived();
    }
    wakeUp.run();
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
            MessageKey.endOfBucket(MessageKey.bucket(MessageKey.of(message.priority(), 0))),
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
      long transactionId,
      long firstSequence,
      long count,
      Map<StorageTier, Load> added,
      Load removed) {
    if (!isLive()) {
      return;
    }
    contents.backlog.reveal(firstSequence + count - 1);
    added.forEach(
        (tier, load) -> {
          contents.arrive(load.count(), load.bytes());
          merger.add(transactionId, tier, firstSequence);
        });
    contents.countInFlight(-removed.count(), -removed.bytes());
    contents.subtract(removed.count(), removed.bytes());
    try {
      for (int i = 0; i < added.size(); i++) {
        merger.step();
      }
    } catch (RuntimeException e) {
      // The commit stands. The monitor, or a consumer, takes the step again.
      LoggerFactory.getLogger(MessageQueue.class).debug("{} is behind a commit", this, e);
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
    contents.shrinkIfIdle();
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
  public @Nullable InFlightMessage take(QueueConsumer consumer, PrefetchConsumer.Want want) {
    return take(consumer, want, size -> true, Long.MAX_VALUE);
  }

  /**
   * As {@link #take(QueueConsumer, PrefetchConsumer.Want)}, within a budget of the caller's.
   *
   * @param admit asked, under the queue's lock and perhaps several times, with the size of a
   *     message that is about to be read or taken. After a no, the consumer does not stand by.
   * @param maxSteps after so many steps of a scan it throws {@link WouldBlock}, and keeps its place
   */
  public @Nullable InFlightMessage take(
      QueueConsumer consumer, PrefetchConsumer.Want want, LongPredicate admit, long maxSteps) {
    for (long step = 0; step < maxSteps; step++) {
      InFlightMessage taken;
      Completion horizon;
      Runnable wakeUp;
      synchronized (this) {
        contents.consumers.standDown(consumer);
        if (!isOpen() || consumer.isClosed()) {
          return null;
        }
        long now = storage.now();
        consumer.activity.asked(now);
        var dispatcher = new Dispatcher(this, consumer, admit, now);
        QueueEntry entry = paused ? null : dispatcher.search();
        if (dispatcher.outcome() == Dispatcher.Outcome.UNFINISHED) {
          schedule();
          continue;
        }
        boolean ahead =
            want == PrefetchConsumer.Want.AHEAD || want == PrefetchConsumer.Want.STANDING;
        if (entry == null || (ahead && contents.consumers.decidesGroup(consumer, entry))) {
          leaveEmptyHanded(
              consumer,
              want,
              entry != null || dispatcher.outcome() == Dispatcher.Outcome.NOT_ADMITTED);
          return null;
        }
        horizon = contents.horizon.cover(entry, now);
        taken = contents.take(consumer, entry, now);
        readingAhead |= contents.head.isAtLowWatermark();
        schedule();
        wakeUp = contents.successor();
      }
      wakeUp.run();
      return afterSync(taken, horizon);
    }
    throw WouldBlock.yielding();
  }

  /** Ends a take that has found no message, or has declined one. */
  private void leaveEmptyHanded(
      QueueConsumer consumer, PrefetchConsumer.Want want, boolean declined) {
    if (declined) {
      contents.head.trim();
      contents.consumers.wakeOne(); // This one may have been woken for it.
    } else {
      consumer.skippedInARow = 0;
      consumer.activity.foundNothing = !paused;
      if (want == PrefetchConsumer.Want.WAITING || want == PrefetchConsumer.Want.STANDING) {
        contents.consumers.standBy(consumer);
      }
    }
    schedule();
  }

  private InFlightMessage afterSync(InFlightMessage taken, Completion horizon) {
    try {
      if (!horizon.isDone()) {
        storage.log().sync();
      }
      return taken;
    } catch (RuntimeException e) {
      inFlight().giveBack(List.of(taken), false);
      throw e;
    }
  }

  /**
   * Returns the next messages that a browser selects; none at the end.
   *
   * @param maxSteps after so many steps of a scan it throws {@link WouldBlock}, and keeps its place
   */
  public List<Delivery> browse(Browser browser, long maxSteps) {
    List<Delivery> page = List.of();
    for (long step = 0; page.isEmpty(); step++) {
      if (step == maxSteps) {
        throw WouldBlock.yielding();
      }
      synchronized (this) {
        if (!isOpen() || browser.isAtEnd()) {
          break;
        }
        long now = storage.now();
        if (!merger.isDone()) {
          merger.step();
        } else if (!timers.releaseDue(now)) {
          page = browser.step(contents, now);
        }
        schedule();
      }
    }
    return page;
  }

  // Upkeep

  /**
   * Does a piece of any background work that is due, and returns when there will be more.
   *
   * @param expired is given the expired messages that are to be kept, which are then in flight
   */
  synchronized long maintain(List<InFlightMessage> expired) {
    long now = storage.now();
    if (maintainAt <= now && isLive()) {
      maintainAt = now + RETRY_MILLIS;
      boolean failed = true;
      try {
        maintain(now, expired);
        failed = false;
      } finally {
        if (failed) {
          contents.consumers.wakeAll(); // They meet the same failure, and so are told of it.
        }
      }
      maintainAt = SpillMonitor.NEVER;
      storage.monitor().watch(this, SpillMonitor.NEVER);
      schedule();
    }
    return maintainAt;
  }

  private void maintain(long now, List<InFlightMessage> expired) {
    timers.releaseDue(now);
    timers.goOnCounting(now);
    if (!merger.isDone()) {
      merger.step();
    }
    if (readingAhead) {
      readingAhead = false; // If the read fails, it is left to the consumer that needs it.
      readingAhead =
          contents.head.canReadAhead()
              && contents.head.readAhead(now)
              && contents.head.canReadAhead();
    }
    contents.lookups.buildInBackground();
    contents.backlog.spillAgain();
    contents.horizon.review(contents.capacity.count(), now);
    expiry().sweep(now, expired);
    expiry = expiry().next() == SpillMonitor.NEVER ? null : expiry;
  }

  Expiry expiry() {
    expiry = expiry != null ? expiry : new Expiry(contents);
    return expiry;
  }

  void schedule() {
    long at = 0;
    if (!readingAhead && merger.isDone() && !contents.lookups.isBuilding()) {
      at = Math.min(timers.next(), expiry == null ? contents.nextExpiry : expiry.next());
      at = Math.min(at, contents.horizon.nextReview(contents.capacity.count()));
      at = contents.backlog.hasUnspilled() ? Math.min(at, storage.now() + RETRY_MILLIS) : at;
    }
    if (at < maintainAt) {
      maintainAt = at;
      storage.monitor().watch(this, at);
    }
  }

  synchronized long bytesInMemory() {
    return contents.head.bytes();
  }

  /** Moves half of the head to disk, and tells whether it could. */
  synchronized boolean shedHalf() {
    boolean shed = isLive() && contents.head.shedHalf() && !contents.backlog.hasUnspilled();
    readingAhead &= !shed;
    contents.shrinkIfIdle();
    schedule();
    return shed;
  }

  synchronized void trimGroups() {
    contents.consumers.trimGroups();
  }

  /** Deletes the queue and its messages. Whatever is sent to it afterwards is dropped. */
  public synchronized void delete() {
    if (!deleted) {
      deleted = true;
      storage.monitor().remove(this);
      merger.clear();
      contents.head.clear();
      contents.lookups.dropAll();
      contents.forgetDelayedRedeliveries();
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
      meter.count(
          MessageEvent.DROPPED,
          contents.backlog.spillAgain(),
          "It was not persistent, and could not be written to disk when the broker closed.");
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
