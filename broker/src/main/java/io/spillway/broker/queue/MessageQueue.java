package io.spillway.broker.queue;

import io.spillway.broker.dispatch.Browser;
import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.dispatch.DeliveryHorizon;
import io.spillway.broker.dispatch.Dispatcher;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.flow.LeaseCounter;
import io.spillway.broker.flow.QueueQuota;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.LookupTrees;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.statistics.QueueCounters;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.QueueSettings;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.WouldBlock;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A queue or a subscription, safe for several threads. Its monitor guards all of its parts.
 *
 * <p>Lock order: a session's or transaction's lock, then one queue's monitor, then a store's. No
 * thread holds two queues' monitors, nor waits for a sync under one. Long work, such as a scan of
 * the backlog, is done in steps with the monitor released between them.
 */
public final class MessageQueue implements QueueQuota.Owner {
  private final Storage storage;
  private final QueueRegistry registry;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Timers timers;
  private final LookupTrees lookups;
  private final DeliveryHorizon horizon;
  private final Consumers consumers;
  private final QueueCounters counters;
  private final QueueQuota quota;
  private final QueueContents contents;
  private final InFlightMessages inFlight;
  private final QueueMaintenance maintenance;
  private volatile QueueIdentity identity;
  private @Nullable QueueMeter meter;
  private @Nullable RetainedMessages retained;
  private boolean shutDown;
  private volatile boolean deleted;

  MessageQueue(Storage storage, QueueIdentity identity, QueueRegistry registry) {
    this.storage = storage;
    this.identity = identity;
    this.registry = registry;
    backlog = new Backlog(storage, identity);
    cache = new MessageCache(storage, backlog, identity.settings());
    timers = new Timers(backlog);
    lookups = new LookupTrees(storage, backlog, cache, timers);
    horizon = new DeliveryHorizon(backlog);
    consumers = new Consumers(storage, horizon);
    counters = new QueueCounters(identity, registry.totals(), storage.now());
    quota = new QueueQuota(this, identity.settings(), counters);
    contents =
        new QueueContents(
            storage, backlog, cache, timers, lookups, horizon, consumers, quota, counters);
    inFlight = new InFlightMessages(this, storage, contents, backlog, horizon, consumers);
    maintenance = new QueueMaintenance(this, storage, registry.monitor(), contents, consumers);
    String property = identity.settings().lastValueKey();
    if (property != null) {
      contents.keepOnly(new LastValues(this, storage, contents, backlog, cache, timers, property));
    }
  }

  /** Takes up what a store holds for this queue from before a restart. */
  public synchronized void restore(StorageTier tier, StoredQueue stored) {
    contents.restore(tier, stored);
    maintenance.schedule();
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

  /** Takes up the settings of a reload. That by itself removes no message. */
  public synchronized void setSettings(QueueSettings settings) {
    identity = identity.with(settings);
    backlog.setIdentity(identity);
    cache.setSettings(settings);
    quota.setSettings(settings);
  }

  /** Returns the queue's name and kind; null if it is one of the broker's own. */
  public @Nullable QueueDescription description() {
    return identity.description();
  }

  public IoManager manager() {
    return backlog.manager();
  }

  public QueueQuota quota() {
    return quota;
  }

  public LeaseCounter leases() {
    return quota;
  }

  public InFlightMessages inFlight() {
    return inFlight;
  }

  public QueueCounters counters() {
    return counters;
  }

  /** Returns null unless it is a last-value queue. */
  public @Nullable LastValues lastValues() {
    return contents.lastValues();
  }

  /** Returns null unless it holds a topic's retained messages. */
  public @Nullable RetainedMessages retained() {
    return retained;
  }

  /** Makes it hold a topic's retained messages. No sender may know of it yet. */
  public void retainAs(RetainedMessages messages) {
    retained = messages;
  }

  public AckTimer ackTimer() {
    return registry.monitor().ackTimer();
  }

  QueueMaintenance maintenance() {
    return maintenance;
  }

  public synchronized QueueStatistics statistics() {
    return new QueueStatistics(
        quota.depth(),
        quota.bytes(),
        inFlight.count(),
        cache.count(),
        cache.bytes(),
        cache.isSpilling(),
        consumers.count(),
        consumers.countByName(),
        backlog.messagesRead());
  }

  public synchronized QueueSnapshot snapshot() {
    var used = meter != null ? meter : new QueueMeter(this, cache, backlog, timers, consumers);
    QueueSnapshot snapshot = used.read(contents.version(), storage.now());
    meter = used.remembersFront() ? used : null;
    return snapshot;
  }

  /** Counts the messages that no store has. It walks the cache, and so is not for listings. */
  public synchronized long countOnlyInMemory() {
    return cache.countOnlyInMemory() + backlog.countUnwritten() + inFlight.onlyInMemory();
  }

  public synchronized List<QueueSnapshot.ConsumerState> consumerStates() {
    return consumers.describe(storage.now());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  /** The identity hash of an object whose monitor is contended takes a call into the JVM. */
  @Override
  public int hashCode() {
    return Long.hashCode(id());
  }

  @Override
  public String toString() {
    return identity.toString();
  }

  // Arriving

  /** Makes sure that a store knows this queue before it is given messages for it. */
  public void defineIn(StorageTier tier) {
    if (!backlog.tiers().contains(tier)) {
      synchronized (this) {
        if (isOpen()) {
          backlog.definedIn(tier);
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
      contents.addCommitted(entry);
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
      entries.forEach(contents::addCommitted);
      wakeUp = arrived();
    }
    wakeUp.run();
  }

  /** Tells whether a message that is not journalled would have to be written to disk. */
  public synchronized boolean wouldSpill(EncodedMessage message) {
    return needsStore(message)
        || !cache.wouldKeep(
            MessageKey.endOfBucket(MessageKey.bucket(MessageKey.of(message.priority(), 0))),
            QueueEntry.costOf(message.size()));
  }

  /** Timers are kept by a store's index, and so are the references to body files. */
  private static boolean needsStore(EncodedMessage message) {
    return message.delayed() || message.hasBodyPointer();
  }

  /** Caches a non-persistent message, or has the caller spill it and call {@link #spilled}. */
  public boolean offer(QueueEntry entry) {
    return offer(entry, /* spillsOtherwise= */ true);
  }

  /** Caches a non-persistent message and returns true, or changes nothing. */
  public boolean tryToCache(QueueEntry entry) {
    return offer(entry, /* spillsOtherwise= */ false);
  }

  private boolean offer(QueueEntry entry, boolean spillsOtherwise) {
    Runnable wakeUp;
    synchronized (this) {
      if (!isOpen()) {
        return true;
      }
      boolean fits = !needsStore(entry.message()) && cache.wouldKeep(entry.key(), entry.cost());
      if (fits || spillsOtherwise) {
        // Counted now, since a consumer can find it on disk before the call to spilled.
        contents.countAdded(1, entry.message().fullSize());
      }
      if (!fits) {
        return false;
      }
      contents.place(entry, 0);
      contents.replaceOlder(entry);
      wakeUp = arrived();
    }
    wakeUp.run();
    return true;
  }

  /** Notes that a message that {@link #offer} declined has been spilled, or could not be. */
  public synchronized void spilled(QueueEntry entry, boolean written) {
    if (written && isOpen()) {
      contents.placeOnDisk(entry, notBefore(entry.message()));
      contents.replaceOlder(entry);
      arrived().run();
    } else if (!written) {
      contents.countRemoved(1, entry.message().fullSize());
    }
  }

  /** Notes that a large transaction has committed, with what it added to each store and removed. */
  public synchronized void committed(
      long transactionId,
      long firstSequence,
      long count,
      Map<StorageTier, CountAndBytes> added,
      CountAndBytes removed) {
    if (!isLive()) {
      return;
    }
    backlog.makeVisible(firstSequence + count - 1);
    added.forEach(
        (tier, amount) -> contents.addLargeCommit(transactionId, tier, firstSequence, amount));
    inFlight.add(-removed.count(), -removed.bytes());
    contents.countRemoved(removed.count(), removed.bytes());
    try {
      added.keySet().forEach(tier -> contents.merge());
    } catch (RuntimeException e) {
      // The commit stands. The monitor, or a consumer, takes the step again.
      LoggerFactory.getLogger(MessageQueue.class).debug("{} is behind a commit", this, e);
    }
    consumers.wakeAll();
    maintenance.schedule();
  }

  /** Returns when a message's delivery delay ends, or 0 if it has none. */
  public static long notBefore(EncodedMessage message) {
    return message.delayed() ? Math.max(1, message.deliveryTime()) : 0;
  }

  /** Ends an enqueue, and returns the wake-up to run once the monitor is free. */
  private Runnable arrived() {
    cache.shedTo(settings().highWatermark());
    maintenance.schedule();
    return consumers.chooseOne();
  }

  // Consuming

  public synchronized void addConsumer(QueueConsumer consumer) {
    consumers.add(consumer);
  }

  public synchronized void removeConsumer(QueueConsumer consumer) {
    consumers.remove(consumer);
    contents.shrinkIfIdle();
  }

  /** Keeps a message that is in flight from going to a consumer once it is back. */
  public synchronized void exclude(QueueConsumer consumer, long key) {
    consumers.exclude(consumer, key);
  }

  /** Cancels a consumer's request to be woken, and passes on a wake-up that it has not used. */
  public void withdraw(QueueConsumer consumer) {
    if (consumer.awaitsWakeUp()) {
      synchronized (this) {
        consumers.withdraw(consumer);
      }
    }
  }

  /**
   * Stops or resumes deliveries. Consumers that ask meanwhile find nothing, and may wait for a
   * wake-up.
   */
  public synchronized void setPaused(boolean value) {
    consumers.setPaused(value);
  }

  public synchronized boolean isPaused() {
    return consumers.isPaused();
  }

  /** Takes the next message for a consumer. If there is none, it may wait to be woken. */
  public @Nullable InFlightMessage take(QueueConsumer consumer, PrefetchConsumer.Want want) {
    return take(consumer, want, size -> true, Long.MAX_VALUE);
  }

  /**
   * As {@link #take(QueueConsumer, PrefetchConsumer.Want)}, within a budget of the caller's.
   *
   * @param admit asked, under the queue's lock and perhaps several times, with the size of a
   *     message that is about to be read or taken. If it refuses, the consumer does not wait for a
   *     wake-up.
   * @param maxSteps after so many steps of a scan it throws {@link WouldBlock}, and keeps its place
   */
  public @Nullable InFlightMessage take(
      QueueConsumer consumer, PrefetchConsumer.Want want, LongPredicate admit, long maxSteps) {
    for (long step = 0; step < maxSteps; step++) {
      InFlightMessage message;
      Completion commit;
      Runnable wakeUp;
      synchronized (this) {
        consumers.standDown(consumer);
        if (!isOpen() || consumer.isClosed()) {
          return null;
        }
        if (contents.catchUp()) {
          continue;
        }
        long now = storage.now();
        var dispatcher =
            new Dispatcher(
                contents, cache, backlog, lookups, timers, consumers, consumer, admit, now);
        QueueEntry entry = dispatcher.next(want);
        if (entry == null || !inFlight.mayDeliver(entry)) {
          maintenance.schedule();
          if (entry != null || dispatcher.isUnfinished()) {
            continue;
          }
          return null;
        }
        commit = inFlight.commitBefore(entry, now);
        message = inFlight.deliver(consumer, entry, now);
        cache.consumed(entry);
        maintenance.schedule();
        // A consumer that leaves messages behind wakes the next one.
        wakeUp = cache.count() > 0 || cache.isSpilling() ? consumers.chooseOne() : Consumers.NOBODY;
      }
      wakeUp.run();
      return inFlight.afterSync(message, commit);
    }
    throw WouldBlock.yielding();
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
        if (!contents.merge() && !contents.catchUp() && !contents.releaseDue(now)) {
          page = browser.step(cache, backlog, horizon, now);
          page.removeIf(each -> contents.isReplaced(each.key(), each.message()));
        }
        maintenance.schedule();
      }
    }
    return page;
  }

  // Administration

  /** Starts an operator's scan of the keys from one up to and including another. */
  public QueueScan scan(@Nullable Selector selector, long firstKey, long lastKey) {
    return new QueueScan(
        this, storage, contents, cache, backlog, lookups, horizon, selector, firstKey, lastKey);
  }

  @Override
  public synchronized boolean dropOldest() {
    return contents.discardOldest();
  }

  /** Deletes the queue and its messages. Whatever is sent to it afterwards is dropped. */
  public synchronized void delete() {
    if (!deleted) {
      deleted = true;
      registry.remove(this);
      contents.delete();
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
      cache.shedTo(0);
      counters.count(
          MessageEvent.DROPPED,
          backlog.retryUnwritten(),
          "It was not persistent, and could not be written to disk when the broker closed.");
      horizon.lowerForShutdown();
      Optional.ofNullable(lastValues()).ifPresent(LastValues::shutDown);
    }
    shutDown = true;
  }

  /** As {@link #shutDown}, for a leader whose successor gets only what is in the log. */
  public synchronized void handOver() {
    if (identity.durable() && !deleted) {
      horizon.lowerForHandOver();
    }
    shutDown = true;
  }

  @Override
  public boolean isLive() {
    return !deleted && !shutDown;
  }

  @Override
  public boolean isOpen() {
    if (shutDown) {
      throw BrokerErrors.brokerClosed();
    }
    return !deleted;
  }
}
