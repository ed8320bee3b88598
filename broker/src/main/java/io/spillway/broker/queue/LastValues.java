package io.spillway.broker.queue;

import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.LookupTrees;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.LastValueTree.Version;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Completion;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Identifier;
import io.spillway.store.StoredQueue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps only the newest message for each value of a queue's {@code lastValueKey}.
 *
 * <p>An older message is removed from its store at once, even while it is in flight, so neither a
 * rollback nor a restart can bring it back. Messages that did not arrive one by one, such as those
 * of a large commit or from before a restart, come from the {@link LastValueScanScheduler}.
 *
 * <p>While a scan goes on in the background, each message is checked as it is delivered, and a
 * newer message that cannot find the one to remove leaves a tombstone in the {@link LastValueLog}.
 *
 * <p>Guarded by the queue's monitor, which the public methods take if they need it.
 */
public final class LastValues {
  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Identifier identifier;
  private final LastValueLog log;
  private final LastValueScanScheduler scans;
  private LastValueTree tree;

  /** The messages in flight that no store has, and that are still the newest. */
  private final Map<Long, QueueEntry> unstored = new HashMap<>();

  private final Set<Long> unstoredAndSuperseded = new HashSet<>();

  private Completion lastRemoval = Completion.DONE;

  LastValues(
      MessageQueue queue,
      Storage storage,
      QueueContents contents,
      Backlog backlog,
      MessageCache cache,
      Timers timers,
      String property) {
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.backlog = backlog;
    this.cache = cache;
    this.identifier = Identifier.of(property);
    this.log = new LastValueLog(storage);
    this.tree = new LastValueTree(storage);
    this.scans =
        new LastValueScanScheduler(this, queue, storage, contents, backlog, timers, log, property);
  }

  /** Returns null for a message that has no value, and so neither replaces nor is replaced. */
  public @Nullable LastValueHash valueOf(EncodedMessage message) {
    Object value = identifier.valueIn(message);
    return value == null ? null : LastValueHash.of(value);
  }

  /**
   * Returns the room that a new message with a value would free in the queue. Only if the queue is
   * short of room does it wait for a scan, and otherwise it may return too little.
   *
   * @param load all that the message's commit adds to the queue
   */
  public CountAndBytes roomFreedBy(LastValueHash value, CountAndBytes load) {
    while (true) {
      synchronized (queue) {
        if (!queue.isLive() || (!scans.isIndexed() && queue.quota().hasRoomToSpareFor(load))) {
          return CountAndBytes.NONE;
        }
        if (scans.catchUp()) {
          continue;
        }
        Version current = tree.get(value);
        CountAndBytes freed = current == null ? CountAndBytes.NONE : sizeIfWaiting(current.key());
        if (freed.count() > 0 || scans.isIndexed()) {
          return freed;
        }
        scans.scanInBackground();
      }
    }
  }

  private CountAndBytes sizeIfWaiting(long key) {
    QueueEntry cached = cache.find(key);
    if (cached != null) {
      return CountAndBytes.ofOne(cached.message().fullSize());
    }
    StoredEntry stored = backlog.find(key);
    return stored != null && backlog.isUnclaimed(stored)
        ? CountAndBytes.ofOne(stored.indexed().fullSize())
        : CountAndBytes.NONE;
  }

  // Arriving

  /** Has a message that has just been placed replace the one before it. It never throws. */
  void arrived(QueueEntry entry) {
    scans.countArrival();
    if (!entry.message().delayed()) {
      scans.runOrRebuild(() -> record(entry, Long.MAX_VALUE));
    }
  }

  /** As {@link #arrived}, for a message whose delay has ended. */
  void cameDue(StoredEntry entry) {
    scans.countArrival();
    if (entry.indexed().deliveries() == 0) {
      scans.runOrRebuild(() -> record(backlog.load(entry), Long.MAX_VALUE));
    }
  }

  /**
   * Makes a message the one for its value, or removes it if there is a newer, and tells whether it
   * has stayed. Recording a message again changes nothing.
   *
   * @param arrivedMillis when it arrived, or {@link Long#MAX_VALUE} for just now
   */
  boolean record(QueueEntry entry, long arrivedMillis) {
    EncodedMessage message = entry.message();
    LastValueHash value = valueOf(message);
    if (value == null) {
      return true;
    }
    Version current = tree.get(value);
    if (current != null && current.key() == entry.key()) {
      return true;
    }
    Version version = versionOf(entry.key(), message, current, arrivedMillis);
    if (current != null && !version.supersedes(current)) {
      remove(entry.key());
      return false;
    }
    if (scans.isScanningInBackground()
        && !scans.isUnindexed(entry.key(), message)
        && (current == null || !exists(current.key()))) {
      if (!log.add(value, version)) {
        scans.requestRebuild();
      }
      lastRemoval = storage.log().barrier();
    }
    replace(value, current, version);
    return true;
  }

  private Version versionOf(
      long key, EncodedMessage message, @Nullable Version current, long arrivedMillis) {
    // Even if the clock has gone back, what arrives now comes after what is here.
    long now = Math.max(storage.now(), current == null ? 0 : current.enteredMillis());
    long arrived = scans.isUnindexed(key, message) ? sentMillis(message) : arrivedMillis;
    long entered = Math.min(now, message.delayed() ? message.deliveryTime() : arrived);
    return new Version(key, Math.max(0, entered), message.delayed());
  }

  private void replace(LastValueHash value, @Nullable Version current, Version next) {
    if (current != null) {
      remove(current.key());
    } else if (tree.rows() > 2 * contents.depth() + LookupTrees.DEEP && scans.isIndexed()) {
      tree.sweep(this::exists);
    }
    tree.put(value, next);
    if (tree.isLost()) {
      scans.requestRebuild();
    }
  }

  private boolean exists(long key) {
    return cache.find(key) != null || unstored.containsKey(key) || backlog.find(key) != null;
  }

  /** A message in flight stays in the queue's counts until its session has settled it. */
  private void remove(long key) {
    if (unstored.remove(key) != null) {
      unstoredAndSuperseded.add(key);
    }
    QueueEntry cached = cache.find(key);
    StoredEntry stored = cached == null ? backlog.find(key) : null;
    if (cached != null) {
      contents.discard(cached);
      removedFrom(cached.tier());
    } else if (stored != null) {
      if (backlog.isUnclaimed(stored)) {
        contents.discardAll(List.of(stored));
      } else {
        backlog.remove(stored.tier(), List.of(key));
      }
      removedFrom(stored.tier());
    }
  }

  private void removedFrom(StorageTier tier) {
    if (tier == StorageTier.JOURNAL) {
      lastRemoval = storage.log().barrier();
    }
  }

  // What the scans pass in

  static long sentMillis(EncodedMessage message) {
    return Math.max(message.deliveryTime(), message.timestamp());
  }

  void recordTombstone(LastValueHash value, Version version) {
    Version current = tree.get(value);
    if (current == null || (current.key() != version.key() && version.supersedes(current))) {
      replace(value, current, version);
    }
  }

  /** Passes on the messages that a scan of the stores may not find. */
  void forEachInMemory(Consumer<QueueEntry> action) {
    List.copyOf(unstored.values()).forEach(action);
    cache.entries().forEach(action);
  }

  boolean isTreeLost() {
    return tree.isLost();
  }

  // What the queue asks of the scans

  /** As {@link LastValueScanScheduler#restore}. */
  public boolean restore(StoredQueue stored, LastValueMark mark) {
    return scans.restore(stored, mark);
  }

  /** As {@link LastValueScanScheduler#recover}. */
  public void recover() {
    scans.recover();
  }

  void largeCommit(long firstSequence) {
    scans.largeCommit(firstSequence);
  }

  /** As {@link LastValueScanScheduler#catchUp}. */
  boolean catchUp() {
    return scans.catchUp();
  }

  long nextStep() {
    return scans.nextStep();
  }

  void maintain() {
    scans.maintain();
  }

  void shutDown() {
    scans.shutDown();
  }

  // Delivering

  /**
   * Removes a message that is about to be delivered if there is a newer, and tells whether it may
   * go. It may be unindexed, or a consumer may have found it on disk just before it {@link
   * #arrived}. If the tree is lost meanwhile, an unindexed message has to wait for the next.
   */
  boolean confirm(QueueEntry entry) {
    boolean unindexed = scans.isUnindexed(entry.key(), entry.message());
    return (tree.isLost() || record(entry, Long.MAX_VALUE)) && !(unindexed && tree.isLost());
  }

  /** Tells whether a browser must skip a message, which the background scan is going to remove. */
  boolean isReplaced(long key, EncodedMessage message) {
    LastValueHash value = scans.isUnindexed(key, message) ? valueOf(message) : null;
    Version current = value == null ? null : tree.get(value);
    return current != null
        && current.key() != key
        && !versionOf(key, message, current, Long.MAX_VALUE).supersedes(current);
  }

  /**
   * Returns what must be durable before a message that is not in the journal is handed over. A
   * crash would lose that message, and so must not bring back the one that it has replaced.
   */
  Completion lastRemoval() {
    return lastRemoval;
  }

  void takenOut(QueueEntry entry) {
    if (entry.tier() == StorageTier.MEMORY) {
      unstored.put(entry.key(), entry);
    }
  }

  /** Tells whether a newer message has arrived while one was in flight. */
  boolean isSuperseded(Receipt message) {
    if (message.tier() == StorageTier.MEMORY) {
      return unstoredAndSuperseded.contains(message.key());
    }
    try {
      return backlog.find(message.key()) == null;
    } catch (RuntimeException e) {
      return false; // It must go back somewhere, and is confirmed before its next delivery.
    }
  }

  /** Notes that a transaction has put a message in flight on disk. */
  void heldOnDisk(Receipt message) {
    if (unstoredAndSuperseded.contains(message.key())) {
      scans.runOrRebuild(() -> backlog.remove(StorageTier.SPILL, List.of(message.key())));
    }
  }

  void settled(Receipt message) {
    unstored.remove(message.key());
    unstoredAndSuperseded.remove(message.key());
  }

  /** Notes that the queue has no messages. A small tree is kept while it has consumers. */
  void emptied(boolean hasConsumers) {
    scans.clear();
    if (!hasConsumers || tree.isLost() || tree.rows() > LookupTrees.DEEP) {
      dropTree();
    }
  }

  void dropTree() {
    tree.drop();
    tree = new LastValueTree(storage);
  }
}
