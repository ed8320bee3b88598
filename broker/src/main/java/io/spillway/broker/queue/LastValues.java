package io.spillway.broker.queue;

import io.spillway.broker.error.BrokerErrors;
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
import io.spillway.store.index.MessageKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps only the newest message for each value of a queue's {@code lastValueKey}.
 *
 * <p>An older message is removed from its store at once, even while it is in flight, so neither a
 * rollback nor a restart can bring it back. Messages that did not arrive one by one, such as those
 * from before a restart or from a large commit, are scanned before anything more is delivered.
 *
 * <p>Guarded by the queue's monitor, which the public methods take if they need it.
 */
public final class LastValues {
  private static final int SCAN_MESSAGES = 1024;
  private static final int SCAN_BYTES = 1 << 20;
  private static final long RETRY_MILLIS = 10_000;

  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Identifier identifier;
  private LastValueTree tree;

  /** The messages in flight that no store has, and that are still the newest. */
  private final Map<Long, QueueEntry> unstored = new HashMap<>();

  private final Set<Long> unstoredAndSuperseded = new HashSet<>();

  /** For each bucket that has yet to be scanned, the key to go on from. */
  private final TreeMap<Integer, Long> scanFrom = new TreeMap<>();

  private long scanToSequence;

  /** The first sequence of the large commits that are being scanned, and when that was made. */
  private long commitSequence = Long.MAX_VALUE;

  private long commitMillis;

  /** Whether a message has arrived that the tree could not take. */
  private boolean incomplete;

  private long rebuiltAtMillis;
  private Completion lastRemoval = Completion.DONE;

  LastValues(
      MessageQueue queue,
      Storage storage,
      QueueContents contents,
      Backlog backlog,
      MessageCache cache,
      String property) {
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.backlog = backlog;
    this.cache = cache;
    this.identifier = Identifier.of(property);
    this.tree = new LastValueTree(storage);
  }

  /** Returns null for a message that has no value, and so neither replaces nor is replaced. */
  public @Nullable LastValueHash valueOf(EncodedMessage message) {
    Object value = identifier.valueIn(message);
    return value == null ? null : LastValueHash.of(value);
  }

  /** Returns the room that a new message with a value would free in the queue. */
  public CountAndBytes roomFreedBy(LastValueHash value) {
    while (true) {
      synchronized (queue) {
        if (!queue.isLive()) {
          return CountAndBytes.NONE;
        }
        if (!catchUp()) {
          Version current = tree.get(value);
          return current == null ? CountAndBytes.NONE : sizeIfWaiting(current.key());
        }
      }
    }
  }

  private CountAndBytes sizeIfWaiting(long key) {
    QueueEntry cached = cache.find(key);
    if (cached != null) {
      return CountAndBytes.ofOne(cached.message().size());
    }
    StoredEntry stored = backlog.find(key);
    return stored != null && backlog.isUnclaimed(stored)
        ? CountAndBytes.ofOne(stored.indexed().size())
        : CountAndBytes.NONE;
  }

  // Arriving

  /** Has a message that has just been placed replace the one before it. It never throws. */
  void arrived(QueueEntry entry) {
    if (!entry.message().delayed()) {
      recordOrRebuild(() -> record(entry, Long.MAX_VALUE));
    }
  }

  /** As {@link #arrived}, for a message whose delay has ended. */
  void cameDue(StoredEntry entry) {
    if (entry.indexed().deliveries() == 0) {
      recordOrRebuild(() -> record(backlog.load(entry), Long.MAX_VALUE));
    }
  }

  /** The message is in the queue for good, so its sender must not hear of a failure. */
  private void recordOrRebuild(Runnable recording) {
    try {
      recording.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(LastValues.class).debug("{} will be scanned again", queue, e);
      incomplete = true;
    }
  }

  /**
   * Makes a message the one for its value, or removes it if there is a newer, and tells whether it
   * has stayed. Recording a message again changes nothing.
   *
   * @param arrivedMillis when it arrived, or {@link Long#MAX_VALUE} for just now
   */
  private boolean record(QueueEntry entry, long arrivedMillis) {
    EncodedMessage message = entry.message();
    LastValueHash value = valueOf(message);
    if (value == null) {
      return true;
    }
    Version current = tree.get(value);
    if (current != null && current.key() == entry.key()) {
      return true;
    }
    // Even if the clock has gone back, what arrives now comes after what is here.
    long now = Math.max(storage.now(), current == null ? 0 : current.enteredMillis());
    long entered = Math.min(now, message.delayed() ? message.deliveryTime() : arrivedMillis);
    var version = new Version(entry.key(), Math.max(0, entered), message.delayed());
    if (current != null && !version.supersedes(current)) {
      remove(entry.key());
      return false;
    }
    if (current != null) {
      remove(current.key());
    } else if (tree.rows() > 2 * contents.depth() + LookupTrees.DEEP && !isBehind()) {
      tree.sweep(this::exists);
    }
    tree.put(value, version);
    incomplete |= tree.isLost();
    return true;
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

  // Scanning

  /** Starts on the messages from before a restart. Prepared branches must have counted theirs. */
  public void recover() {
    synchronized (queue) {
      if (contents.depth() > 0) {
        scanFrom(0);
        queue.maintenance().schedule();
      }
    }
  }

  void largeCommit(long firstSequence) {
    commitSequence = Math.min(commitSequence, firstSequence);
    commitMillis = storage.now();
    scanFrom(firstSequence);
  }

  private void scanFrom(long sequence) {
    for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
      scanFrom.merge(bucket, MessageKey.inBucket(bucket, sequence), Math::min);
    }
    scanToSequence = storage.takeNumbers(0);
  }

  private boolean isBehind() {
    return incomplete || !scanFrom.isEmpty();
  }

  /** Returns when {@link #catchUp} next has something to do. */
  long nextStep() {
    if (incomplete) {
      return rebuiltAtMillis + RETRY_MILLIS;
    }
    return scanFrom.isEmpty() ? Timers.NEVER : 0;
  }

  /** Takes a step of any scan that must come before a delivery, and tells whether there was one. */
  boolean catchUp() {
    if (!isBehind()) {
      return false;
    }
    if (incomplete) {
      rebuild();
    } else if (!contents.merge()) {
      scanPage();
    }
    return true;
  }

  private void rebuild() {
    long now = storage.now();
    if (Math.abs(now - rebuiltAtMillis) < RETRY_MILLIS) {
      throw BrokerErrors.noRoom(
          "%s cannot tell which of its messages are the newest (lastValueKey=%s), because the disk is well below diskFloor or is failing. Free some room, or purge it."
              .formatted(queue, identifier));
    }
    rebuiltAtMillis = now;
    dropTree();
    scanFrom(0);
    incomplete = false;
    recordOrRebuild(
        () -> {
          List.copyOf(unstored.values()).forEach(this::recordScanned);
          cache.entries().forEach(this::recordScanned);
        });
  }

  private void scanPage() {
    Map.Entry<Integer, Long> next = scanFrom.firstEntry();
    long now = storage.now();
    Backlog.Page page =
        backlog.page(next.getValue(), SCAN_MESSAGES, SCAN_BYTES, each -> hasEntered(each, now));
    List<QueueEntry> entries;
    try {
      entries = backlog.load(page.entries());
    } catch (RuntimeException e) {
      if (page.entries().stream().allMatch(each -> exists(each.key()))) {
        throw e;
      }
      return; // A message in flight has been acknowledged and reclaimed meanwhile.
    }
    entries.forEach(this::recordScanned);
    if (page.nextKey() == MessageKey.NONE || MessageKey.sequence(page.nextKey()) > scanToSequence) {
      scanFrom.remove(next.getKey());
    } else {
      scanFrom.replace(next.getKey(), page.nextKey());
    }
    commitSequence = scanFrom.isEmpty() ? Long.MAX_VALUE : commitSequence;
  }

  /** Messages in flight and those that wait for a redelivery count, but not those not yet due. */
  private boolean hasEntered(StoredEntry entry, long now) {
    return backlog.isVisible(entry)
        && (entry.indexed().deliveries() > 0 || entry.indexed().notBefore() <= now);
  }

  private void recordScanned(QueueEntry entry) {
    EncodedMessage message = entry.message();
    boolean committed = MessageKey.sequence(entry.key()) >= commitSequence;
    record(entry, committed ? commitMillis : Math.max(message.deliveryTime(), message.timestamp()));
  }

  // Delivering

  /**
   * Removes a message that is about to be delivered if there is a newer, and tells whether it has
   * stayed. A consumer can find a spilled message on disk just before it has {@link #arrived}.
   */
  boolean confirm(QueueEntry entry) {
    return tree.isLost() || record(entry, Long.MAX_VALUE);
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
      recordOrRebuild(() -> backlog.remove(StorageTier.SPILL, List.of(message.key())));
    }
  }

  void settled(Receipt message) {
    unstored.remove(message.key());
    unstoredAndSuperseded.remove(message.key());
  }

  /** Notes that the queue has no messages. A small tree is kept while it has consumers. */
  void emptied(boolean hasConsumers) {
    scanFrom.clear();
    commitSequence = Long.MAX_VALUE;
    incomplete = false;
    rebuiltAtMillis = 0;
    if (!hasConsumers || tree.isLost() || tree.rows() > LookupTrees.DEEP) {
      dropTree();
    }
  }

  private void dropTree() {
    tree.drop();
    tree = new LastValueTree(storage);
  }
}
