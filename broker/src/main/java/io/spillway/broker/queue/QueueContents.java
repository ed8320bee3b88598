package io.spillway.broker.queue;

import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.dispatch.DeliveryHorizon;
import io.spillway.broker.dispatch.Dispatcher;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.flow.QueueQuota;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.CommitMerger;
import io.spillway.broker.paging.LookupTrees;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.statistics.QueueCounters;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.message.EncodedMessage;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every way in which a waiting message enters or leaves one queue. Each keeps the cache, the
 * backlog, the depth, the timers, the look-up trees and the consumers' cursors in step. Guarded by
 * the queue's monitor.
 */
final class QueueContents implements Dispatcher.Source {
  /** With no more messages than this, finding them on disk again costs next to nothing. */
  private static final int SHALLOW = 16;

  static final long RETRY_MILLIS = 1000;

  private final Storage storage;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Timers timers;
  private final LookupTrees lookups;
  private final DeliveryHorizon horizon;
  private final Consumers consumers;
  private final QueueQuota quota;
  private final QueueCounters counters;

  /** Null unless a large commit has yet to be merged. */
  private @Nullable CommitMerger merger;

  /** Null unless a message may expire. */
  private @Nullable ExpirySweep expiry;

  /** Null unless it is a last-value queue. */
  private @Nullable LastValues lastValues;

  private long version;

  QueueContents(
      Storage storage,
      Backlog backlog,
      MessageCache cache,
      Timers timers,
      LookupTrees lookups,
      DeliveryHorizon horizon,
      Consumers consumers,
      QueueQuota quota,
      QueueCounters counters) {
    this.storage = storage;
    this.backlog = backlog;
    this.cache = cache;
    this.timers = timers;
    this.lookups = lookups;
    this.horizon = horizon;
    this.consumers = consumers;
    this.quota = quota;
    this.counters = counters;
  }

  @Override
  public long depth() {
    return quota.depth();
  }

  void keepOnly(LastValues newest) {
    lastValues = newest;
  }

  @Nullable LastValues lastValues() {
    return lastValues;
  }

  /** As {@link LastValues#catchUp}. */
  boolean catchUp() {
    return lastValues != null && lastValues.catchUp();
  }

  /** As {@link LastValues#isReplaced}. */
  boolean isReplaced(long key, EncodedMessage message) {
    return lastValues != null && lastValues.isReplaced(key, message);
  }

  /** Returns a number that grows whenever the waiting messages may have changed. */
  long version() {
    return version;
  }

  // Entering

  /** Takes up what a store holds from before a restart, all of which starts out on disk only. */
  void restore(StorageTier tier, StoredQueue stored) {
    backlog.foundIn(tier);
    backlog.makeVisible(storage.allocateSequences(0) - 1);
    quota.add(stored.count(), stored.bytes());
    horizon.restore(tier, stored);
    if (stored.count() > 0) {
      version++;
      cache.restore();
      timers.rereadFrom(new Timer(storage.now(), 0));
      consumers.restore();
    }
  }

  /** Adds a message that is durable in the journal. */
  void addCommitted(QueueEntry entry) {
    backlog.makeVisible(MessageKey.sequence(entry.key()));
    countAdded(1, entry.message().fullSize());
    place(entry, MessageQueue.notBefore(entry.message()));
    replaceOlder(entry);
  }

  /** Ends the arrival of a new message. */
  void replaceOlder(QueueEntry entry) {
    if (lastValues != null) {
      lastValues.arrived(entry);
    }
  }

  void countAdded(long messages, long bytes) {
    quota.add(messages, bytes);
    counters.countAdded(messages);
    horizon.arrived(messages);
  }

  /**
   * Puts a message in its place: in the cache if there is room, and otherwise on disk only.
   *
   * @param notBefore when its delay ends, or 0
   */
  void place(QueueEntry entry, long notBefore) {
    if (notBefore == 0 && cache.wouldKeep(entry.key(), entry.cost())) {
      cache.insert(entry);
      announce(entry, 0);
    } else {
      if (entry.tier() == StorageTier.MEMORY) {
        backlog.spill(List.of(entry), notBefore);
      }
      placeOnDisk(entry, notBefore);
    }
  }

  /** Notes a message that is in a store and is not to be cached. */
  void placeOnDisk(QueueEntry entry, long notBefore) {
    if (notBefore == 0) {
      cache.spillFrom(entry.key());
    }
    announce(entry, notBefore);
    if (depth() <= SHALLOW) {
      shrinkIfIdle();
    }
  }

  private void announce(QueueEntry entry, long notBefore) {
    version++;
    lookups.add(entry, notBefore != 0);
    timers.add(entry.key(), entry.message().expiration(), notBefore);
    if (notBefore == 0) {
      consumers.announce(entry);
    } else if (entry.deliveries() > 0) {
      consumers.redeliveryDelayed(entry);
    }
  }

  /** Notes a message that is waiting in a store. It is read only if a look-up tree needs it. */
  void placeStored(long key, long expiration) {
    version++;
    cache.spillFrom(key);
    lookups.addStored(key);
    timers.add(key, expiration, 0);
    consumers.announce(key, key + 1);
  }

  /** Ends a run of calls that may have placed messages in front of others. */
  void trimAndWake() {
    cache.trim();
    consumers.wakeOne();
  }

  // Delays

  @Override
  public boolean releaseDue(long now) {
    if (!timers.isAnyDue(now)) {
      return false;
    }
    timers.releaseDue(now, key -> release(key, now));
    consumers.reviewDelays(timers.hasDelays());
    trimAndWake();
    return true;
  }

  private void release(long key, long now) {
    consumers.endDelay(key);
    StoredEntry stored = backlog.find(key);
    if (stored == null || !backlog.isWaiting(stored, now)) {
      return;
    }
    QueueEntry cached = cache.find(key);
    if (cached != null) {
      announce(cached, 0);
    } else if (!cache.wouldKeep(key, QueueEntry.costOf(stored.indexed().size()))
        || !tryToCache(stored)) {
      placeStored(key, stored.indexed().expiration());
    }
    if (lastValues != null) {
      lastValues.cameDue(stored);
    }
  }

  /** A message that cannot be read stays on disk, and its consumer gets the error in its turn. */
  private boolean tryToCache(StoredEntry stored) {
    QueueEntry entry;
    try {
      entry = backlog.load(stored);
    } catch (RuntimeException e) {
      return false;
    }
    place(entry, 0);
    cache.trim();
    return true;
  }

  // Large commits

  /** Counts what a large transaction has committed to one store, and has it merged later. */
  void addLargeCommit(
      long transactionId, StorageTier tier, long firstSequence, CountAndBytes added) {
    countAdded(added.count(), added.bytes());
    merger = merger != null ? merger : new CommitMerger(backlog);
    merger.add(transactionId, tier, firstSequence);
    if (lastValues != null) {
      lastValues.largeCommit(firstSequence);
    }
  }

  boolean isMerging() {
    return merger != null;
  }

  /** Merges some more of any large commit, and tells whether there was one. */
  boolean merge() {
    return mergeBefore(MessageKey.NONE);
  }

  @Override
  public boolean mergeBefore(long key) {
    if (merger == null || merger.nextKey() >= key) {
      return false;
    }
    CommitMerger.Step step = merger.step();
    merger = merger.isDone() ? null : merger;
    if (step.entries().isEmpty()) {
      // The store's index was rebuilt meanwhile, and that merged all of them.
      for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
        placeFrom(MessageKey.inBucket(bucket, step.firstSequence()));
      }
      lookups.dropAll();
      timers.rereadFrom(Timer.FIRST);
    }
    int bucket = -1;
    for (IndexEntry entry : step.entries()) {
      timers.add(entry.key(), entry.expiration(), entry.notBefore());
      lookups.addStored(entry.key());
      if (entry.notBefore() == 0 && MessageKey.bucket(entry.key()) != bucket) {
        bucket = MessageKey.bucket(entry.key());
        placeFrom(entry.key());
      }
    }
    return true;
  }

  /** Notes that the waiting messages of a bucket, from a key on, may be on disk only. */
  private void placeFrom(long key) {
    version++;
    cache.spillFrom(key);
    consumers.announce(key, MessageKey.endOfBucket(MessageKey.bucket(key)));
  }

  // Leaving

  /** Takes out a waiting or delayed message that is going into flight. */
  void takeOut(QueueEntry entry) {
    version++;
    cache.takeOut(entry);
    lookups.remove(entry);
    if (entry.deliveries() > 0) {
      consumers.endDelay(entry.key());
    }
    backlog.markInFlight(entry);
    if (lastValues != null) {
      lastValues.takenOut(entry);
    }
  }

  @Override
  public boolean expire(QueueEntry entry) {
    if (backlog.keepsExpired(entry)) {
      timers.add(entry.key(), entry.message().expiration(), 0); // It is left for the expiry sweep.
      return false;
    }
    discard(entry);
    counters.countDiscarded(entry.message());
    return true;
  }

  /** Discards an expired message without reading it. */
  void expireUnread(StoredEntry entry) {
    discard(entry.tier(), entry.key(), entry.indexed().fullSize());
    counters.countDiscarded(null);
  }

  /** Removes the waiting message that was sent first, and tells whether there was one. */
  boolean discardOldest() {
    while (isMerging()) {
      merge();
    }
    QueueEntry oldest = cache.oldest(storage.now());
    if (oldest != null) {
      discard(oldest);
    }
    return oldest != null;
  }

  /** Removes a waiting message that will never be delivered. */
  void discard(QueueEntry entry) {
    discard(entry.tier(), entry.key(), entry.message().fullSize());
    lookups.remove(entry);
  }

  private void discard(StorageTier tier, long key, long size) {
    backlog.remove(tier, List.of(key));
    cache.forget(key);
    consumers.endDelay(key);
    countRemoved(1, size);
  }

  /** Removes messages that are on disk only, with one append to each store. */
  void discardAll(List<StoredEntry> entries) {
    for (StorageTier tier : StorageTier.values()) {
      List<StoredEntry> there = entries.stream().filter(entry -> entry.tier() == tier).toList();
      backlog.remove(tier, there.stream().map(StoredEntry::key).toList());
      there.forEach(entry -> consumers.endDelay(entry.key()));
      countRemoved(
          there.size(), there.stream().mapToLong(entry -> entry.indexed().fullSize()).sum());
    }
  }

  void countRemoved(long messages, long bytes) {
    version++;
    quota.remove(messages, bytes);
    counters.countRemoved(messages);
    lookups.dropIfStale(depth());
    if (depth() == 0) {
      shrinkIfIdle();
    }
  }

  /** Drops every message, and deletes the queue from the stores. */
  void delete() {
    merger = null;
    cache.clear();
    lookups.dropAll();
    consumers.reviewDelays(false);
    countRemoved(quota.depth(), quota.bytes());
    if (lastValues != null) {
      lastValues.emptied(false);
    }
    backlog.delete();
  }

  // Background work

  /** Returns when {@link #maintain} next has something to do. */
  long nextMaintenance() {
    if (cache.isReadingAhead() || isMerging() || lookups.isBuilding() || timers.isCounting()) {
      return 0;
    }
    long at =
        Math.min(timers.nextDue().time(), expiry == null ? timers.nextExpiry() : expiry.next());
    at = Math.min(at, horizon.nextReview(depth()));
    at = lastValues == null ? at : Math.min(at, lastValues.nextStep());
    return backlog.hasUnwritten() ? Math.min(at, storage.now() + RETRY_MILLIS) : at;
  }

  /** Does a bounded piece of each kind of background work. */
  void maintain(long now, InFlightMessages inFlight, List<InFlightMessage> expired) {
    releaseDue(now);
    if (timers.isCounting()) {
      timers.countDelayed(now);
    }
    merge();
    cache.readAhead(now);
    lookups.buildInBackground();
    backlog.retryUnwritten();
    horizon.review(depth(), now);
    expiry =
        expiry != null ? expiry : new ExpirySweep(this, inFlight, cache, backlog, timers, counters);
    int before = expired.size();
    expiry.sweep(now, expired);
    // What it has just taken may come back, and must then wait for the next sweep.
    expiry = expiry.next() == Timers.NEVER && expired.size() == before ? null : expiry;
    if (lastValues != null && lastValues.nextStep() <= now) {
      lastValues.maintain();
    }
  }

  long countDelayed(long now) {
    return timers.countDelayed(now);
  }

  /** Moves half of the cache to disk, and tells whether that has freed its memory. */
  boolean shedHalf() {
    boolean shed = cache.shedHalf() && !backlog.hasUnwritten();
    if (shed) {
      cache.stopReadingAhead();
    }
    return shed;
  }

  /** A broker may have a hundred thousand queues, so one with no consumer keeps next to nothing. */
  void shrinkIfIdle() {
    if (lastValues != null && depth() == 0) {
      lastValues.emptied(consumers.count() > 0);
    }
    if (consumers.count() == 0) {
      consumers.shrink(depth() == 0);
      backlog.shrink();
      cache.shrink(depth() <= SHALLOW);
    }
  }
}
