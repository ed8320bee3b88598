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
import io.spillway.store.StoredQueue;
import io.spillway.store.index.MessageKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps only the newest message for each value of a queue's {@code lastValueKey}.
 *
 * <p>An older message is removed from its store at once, even while it is in flight, so neither a
 * rollback nor a restart can bring it back. Messages that did not arrive one by one, such as those
 * of a large commit, are scanned before anything more is delivered.
 *
 * <p>After a restart, that is needed only for what came after the {@link LastValueMark}. The rest
 * are indexed in the background. Until then each is checked as it is delivered, and a newer message
 * that cannot find the one to remove leaves a tombstone in the {@link LastValueLog}.
 *
 * <p>Guarded by the queue's monitor, which the public methods take if they need it.
 */
public final class LastValues {
  /** A restart reads about this many messages before it delivers any. */
  private static final int MESSAGES_PER_MARK = 1024;

  private static final long RETRY_MILLIS = 10_000;

  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Timers timers;
  private final String property;
  private final Identifier identifier;
  private final LastValueLog log;
  private LastValueTree tree;

  /** The messages in flight that no store has, and that are still the newest. */
  private final Map<Long, QueueEntry> unstored = new HashMap<>();

  private final Set<Long> unstoredAndSuperseded = new HashSet<>();

  /** The scan that deliveries wait for. */
  private final LastValueScan urgentScan;

  /** The scan of the messages that {@link #markAtStart} covers. */
  private final LastValueScan backgroundScan;

  private @Nullable LastValueMark markAtStart;
  private long backgroundStepMillis;
  private long messagesSinceMark;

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
      Timers timers,
      String property) {
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.backlog = backlog;
    this.cache = cache;
    this.timers = timers;
    this.property = property;
    this.identifier = Identifier.of(property);
    this.log = new LastValueLog(storage);
    this.urgentScan = new LastValueScan(backlog);
    this.backgroundScan = new LastValueScan(backlog);
    this.tree = new LastValueTree(storage);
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
        if (!queue.isLive() || (!isIndexed() && queue.quota().hasRoomToSpareFor(load))) {
          return CountAndBytes.NONE;
        }
        if (catchUp()) {
          continue;
        }
        Version current = tree.get(value);
        CountAndBytes freed = current == null ? CountAndBytes.NONE : sizeIfWaiting(current.key());
        if (freed.count() > 0 || isIndexed()) {
          return freed;
        }
        scanInBackground();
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
    messagesSinceMark++;
    if (!entry.message().delayed()) {
      recordOrRebuild(() -> record(entry, Long.MAX_VALUE));
    }
  }

  /** As {@link #arrived}, for a message whose delay has ended. */
  void cameDue(StoredEntry entry) {
    messagesSinceMark++;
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
    Version version = versionOf(entry.key(), message, current, arrivedMillis);
    if (current != null && !version.supersedes(current)) {
      remove(entry.key());
      return false;
    }
    if (!backgroundScan.isDone()
        && !isUnindexed(entry.key(), message)
        && (current == null || !exists(current.key()))) {
      incomplete |= !log.add(value, version);
      lastRemoval = storage.log().barrier();
    }
    replace(value, current, version);
    return true;
  }

  private Version versionOf(
      long key, EncodedMessage message, @Nullable Version current, long arrivedMillis) {
    // Even if the clock has gone back, what arrives now comes after what is here.
    long now = Math.max(storage.now(), current == null ? 0 : current.enteredMillis());
    long arrived = isUnindexed(key, message) ? sentMillis(message) : arrivedMillis;
    long entered = Math.min(now, message.delayed() ? message.deliveryTime() : arrived);
    return new Version(key, Math.max(0, entered), message.delayed());
  }

  private void replace(LastValueHash value, @Nullable Version current, Version next) {
    if (current != null) {
      remove(current.key());
    } else if (tree.rows() > 2 * contents.depth() + LookupTrees.DEEP && isIndexed()) {
      tree.sweep(this::exists);
    }
    tree.put(value, next);
    incomplete |= tree.isLost();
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

  /** Takes up a stored mark, and tells whether it was made under the present setting. */
  public boolean restore(StoredQueue stored, LastValueMark mark) {
    synchronized (queue) {
      if (!mark.property().equals(property) || contents.depth() == 0 || log.hasMark()) {
        return false;
      }
      // The mark may cover the numbers of non-persistent messages, which no store remembers.
      storage.allocateSequences(Math.max(0, mark.sequence() - storage.allocateSequences(0)));
      log.restore(stored, mark);
      markAtStart = mark;
      return true;
    }
  }

  /** Starts on the messages from before a restart. Prepared branches must have counted theirs. */
  public void recover() {
    synchronized (queue) {
      if (markAtStart != null) {
        urgentScan.addDue(markAtStart.dueMillis(), storage.now());
        backgroundScan.addSequences(0, markAtStart.sequence());
      }
      if (contents.depth() > 0) {
        scanFrom(markAtStart == null ? 0 : markAtStart.sequence());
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
    urgentScan.addSequences(sequence, storage.allocateSequences(0));
    messagesSinceMark = MESSAGES_PER_MARK;
  }

  private boolean isBehind() {
    // Without the tree, nothing says which of the unindexed messages have been replaced.
    incomplete |= !backgroundScan.isDone() && tree.isLost();
    return incomplete || log.isReplaying() || !urgentScan.isDone();
  }

  private boolean isIndexed() {
    return !isBehind() && backgroundScan.isDone();
  }

  /** Tells whether a message is one of those that are left to the background scan. */
  private boolean isUnindexed(long key, EncodedMessage message) {
    return markAtStart != null
        && !backgroundScan.isDone()
        && MessageKey.sequence(key) < markAtStart.sequence()
        && !(message.delayed() && message.deliveryTime() >= markAtStart.dueMillis());
  }

  /** Returns when {@link #maintain} next has something to do. */
  long nextStep() {
    if (isBehind()) {
      return incomplete ? rebuiltAtMillis + RETRY_MILLIS : 0;
    }
    if (isMarkDue(MESSAGES_PER_MARK)) {
      return 0;
    }
    if (backgroundScan.isDone()) {
      return log.hasTombstones() ? 0 : Timers.NEVER;
    }
    // The pause lets senders and consumers have the monitor, which is not fair.
    return storage.now() == backgroundStepMillis ? backgroundStepMillis + 1 : 0;
  }

  void maintain() {
    if (catchUp()) {
      return;
    }
    if (isMarkDue(MESSAGES_PER_MARK)) {
      mark(backlog.visibleSequence() + 1);
    } else if (!backgroundScan.isDone()) {
      scanInBackground();
    } else if (log.hasTombstones()) {
      log.dropTombstones();
    }
  }

  /** Takes a step of any scan that must come before a delivery, and tells whether there was one. */
  boolean catchUp() {
    if (!isBehind()) {
      return false;
    }
    if (incomplete) {
      rebuild();
    } else if (log.isReplaying()) {
      log.replay(this::recordTombstone);
    } else if (!contents.merge()) {
      urgentScan.step(storage.now(), this::recordScanned);
      commitSequence = urgentScan.isDone() ? Long.MAX_VALUE : commitSequence;
    }
    return true;
  }

  private void scanInBackground() {
    backgroundScan.step(storage.now(), this::recordScanned);
    backgroundStepMillis = storage.now();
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
    backgroundScan.clear();
    log.rewind();
    scanFrom(0);
    incomplete = false;
    recordOrRebuild(
        () -> {
          List.copyOf(unstored.values()).forEach(this::recordScanned);
          cache.entries().forEach(this::recordScanned);
        });
  }

  private void recordScanned(QueueEntry entry) {
    boolean committed = MessageKey.sequence(entry.key()) >= commitSequence;
    record(entry, committed ? commitMillis : sentMillis(entry.message()));
  }

  private static long sentMillis(EncodedMessage message) {
    return Math.max(message.deliveryTime(), message.timestamp());
  }

  private void recordTombstone(LastValueHash value, Version version) {
    Version current = tree.get(value);
    if (current == null || (current.key() != version.key() && version.supersedes(current))) {
      replace(value, current, version);
    }
  }

  // Marking

  /** A shallow queue is quick to read, and so is spared the writes. */
  private boolean isMarkDue(long afterMessages) {
    return messagesSinceMark >= afterMessages
        && contents.depth() > MESSAGES_PER_MARK
        && queue.isDurable();
  }

  private void mark(long sequence) {
    messagesSinceMark = 0;
    long dueMillis = Math.min(storage.now(), timers.nextDue().time());
    log.advance(new LastValueMark(queue.id(), property, sequence, dueMillis));
  }

  /** Marks every message, since those that are not persistent outlive an orderly close. */
  void shutDown() {
    if (!isBehind() && isMarkDue(0)) {
      recordOrRebuild(() -> mark(storage.allocateSequences(0)));
    }
  }

  // Delivering

  /**
   * Removes a message that is about to be delivered if there is a newer, and tells whether it may
   * go. It may be unindexed, or a consumer may have found it on disk just before it {@link
   * #arrived}. If the tree is lost meanwhile, an unindexed message has to wait for the next.
   */
  boolean confirm(QueueEntry entry) {
    boolean unindexed = isUnindexed(entry.key(), entry.message());
    return (tree.isLost() || record(entry, Long.MAX_VALUE)) && !(unindexed && tree.isLost());
  }

  /** Tells whether a browser must skip a message, which the background scan is going to remove. */
  boolean isReplaced(long key, EncodedMessage message) {
    LastValueHash value = isUnindexed(key, message) ? valueOf(message) : null;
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
      recordOrRebuild(() -> backlog.remove(StorageTier.SPILL, List.of(message.key())));
    }
  }

  void settled(Receipt message) {
    unstored.remove(message.key());
    unstoredAndSuperseded.remove(message.key());
  }

  /** Notes that the queue has no messages. A small tree is kept while it has consumers. */
  void emptied(boolean hasConsumers) {
    urgentScan.clear();
    backgroundScan.clear();
    recordOrRebuild(log::delete);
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
