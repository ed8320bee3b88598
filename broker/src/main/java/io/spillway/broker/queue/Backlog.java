package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.log.CommitLog;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One queue's messages on disk, in the journal and the spill files, seen as one ordered run. */
final class Backlog {
  private static final int MIN_ROWS_PER_PAGE = 16;
  private static final int SPILL_BATCH_BYTES = 512 << 10;
  private static final int KEPT_IN_FLIGHT = 64;
  private static final List<StorageTier> ONLY_JOURNAL = List.of(StorageTier.JOURNAL);
  private static final List<StorageTier> ONLY_SPILL = List.of(StorageTier.SPILL);

  private final Storage storage;
  private final QueueIdentity identity;
  private @Nullable Set<Long> inFlight;
  private boolean inFlightHasGrown;
  private @Nullable Unspilled unspilled;
  private volatile List<StorageTier> tiers = List.of();
  private long visibleSequence;
  private long messagesRead;

  /**
   * Waiting messages in key order.
   *
   * @param nextKey where to go on from, or {@link MessageKey#NONE} at the end of the lane
   */
  record Page(List<StoredEntry> entries, long nextKey) {
    long bytes() {
      long bytes = 0;
      for (StoredEntry entry : entries) {
        bytes += entry.indexed().size();
      }
      return bytes;
    }

    /** Returns where a walk over all lanes goes on from, given the lane that this page is of. */
    long nextKeyFromLane(int lane) {
      return nextKey != MessageKey.NONE || lane + 1 == MessageKey.BUCKETS
          ? nextKey
          : MessageKey.inBucket(lane + 1, 0);
    }
  }

  Backlog(Storage storage, QueueIdentity identity) {
    this.storage = storage;
    this.identity = identity;
  }

  /** Returns the stores that know this queue. It may be read without the queue's lock. */
  List<StorageTier> tiers() {
    return tiers;
  }

  long queueId() {
    return identity.id();
  }

  long messagesRead() {
    return messagesRead;
  }

  /** Returns a tier's log, having defined this queue in it if this is its first use. */
  CommitLog definedIn(StorageTier tier) {
    CommitLog log = storage.log(tier);
    if (!tiers.contains(tier)) {
      log.commit(List.of(new DefineCommand(queueId(), identity.definition().get())));
      foundIn(tier);
    }
    return log;
  }

  void foundIn(StorageTier tier) {
    tiers =
        !tiers.isEmpty()
            ? StorageTier.STORES
            : tier == StorageTier.JOURNAL ? ONLY_JOURNAL : ONLY_SPILL;
  }

  /** The index has a message before it is synced. Only this lets a reader see it. */
  void reveal(long sequence) {
    visibleSequence = Math.max(visibleSequence, sequence);
  }

  /** Learns that a waiting message has gone into flight. */
  void markInFlight(QueueEntry entry) {
    if (entry.tier() != StorageTier.MEMORY) {
      markInFlight(entry.key());
    }
    forgetUnspilled(entry.key());
  }

  void clearInFlight(QueueEntry entry) {
    if (entry.tier() != StorageTier.MEMORY) {
      clearInFlight(entry.key());
    }
  }

  void markInFlight(long key) {
    inFlight = inFlight != null ? inFlight : new HashSet<>();
    inFlight.add(key);
    inFlightHasGrown |= inFlight.size() > KEPT_IN_FLIGHT;
  }

  void clearInFlight(long key) {
    if (inFlight != null && inFlight.remove(key) && inFlightHasGrown) {
      shrink(); // A set never gives back the room that it has grown to.
    }
  }

  void shrink() {
    if (inFlight != null && inFlight.isEmpty()) {
      inFlight = null;
      inFlightHasGrown = false;
    }
  }

  /** Tells whether a message is the queue's to deliver or discard, delay aside. */
  boolean isUnclaimed(StoredEntry entry) {
    return !entry.indexed().isHeld()
        && (entry.tier() != StorageTier.JOURNAL
            || MessageKey.sequence(entry.key()) <= visibleSequence)
        && (inFlight == null || inFlight.isEmpty() || !inFlight.contains(entry.key()));
  }

  /** An expired message that may be kept is the {@link Expiry} sweep's, and nobody else's. */
  boolean isWaiting(StoredEntry entry, long now) {
    return entry.indexed().isDue(now)
        && isUnclaimed(entry)
        && !(entry.hasExpired(now) && mayKeepExpired(entry));
  }

  /** Only persistent messages are kept, and a durable queue has all of those in the journal. */
  boolean mayKeepExpired(StoredEntry entry) {
    return identity.settings().expiryQueue() != null
        && (entry.tier() == StorageTier.JOURNAL || !identity.durable());
  }

  /** Returns the next waiting messages of a lane: up to the limits, but one if there is one. */
  Page page(long fromKey, int maxCount, long maxBytes, long now) {
    return page(fromKey, maxCount, maxBytes, entry -> isWaiting(entry, now));
  }

  Page page(long fromKey, int maxCount, long maxBytes, Predicate<StoredEntry> wanted) {
    int rows = Math.max(maxCount, MIN_ROWS_PER_PAGE);
    long endKey = MessageKey.endOfBucket(MessageKey.bucket(fromKey));
    long nextKey = MessageKey.NONE;
    List<StoredEntry> found = new ArrayList<>();
    for (StorageTier tier : tiers) {
      List<IndexEntry> some = storage.store(tier).entries(queueId(), fromKey, endKey, rows);
      for (IndexEntry indexed : some) {
        found.add(new StoredEntry(indexed, tier));
      }
      if (some.size() == rows) {
        nextKey = Math.min(nextKey, some.get(rows - 1).key() + 1);
      }
    }
    if (unspilled != null) {
      List<Unspilled.Waiting> some = unspilled.range(fromKey, endKey, rows);
      some.forEach(message -> found.add(message.asStored()));
      if (some.size() == rows) {
        nextKey = Math.min(nextKey, some.get(rows - 1).entry().key() + 1);
      }
    }
    if (tiers.size() > 1 || unspilled != null) {
      found.sort(Comparator.comparingLong(StoredEntry::key));
    }
    return cut(found, nextKey, maxCount, maxBytes, wanted);
  }

  private static Page cut(
      List<StoredEntry> found,
      long endKey,
      int maxCount,
      long maxBytes,
      Predicate<StoredEntry> wanted) {
    List<StoredEntry> entries = new ArrayList<>(found.size());
    long bytes = 0;
    for (StoredEntry entry : found) {
      if (entry.key() < endKey && wanted.test(entry)) {
        bytes += QueueEntry.costOf(entry.indexed().size());
        if (!entries.isEmpty() && (entries.size() >= maxCount || bytes > maxBytes)) {
          return new Page(entries, entry.key());
        }
        entries.add(entry);
      }
    }
    return new Page(entries, endKey);
  }

  @Nullable StoredEntry find(long key) {
    for (StorageTier tier : tiers) {
      Optional<IndexEntry> indexed = storage.store(tier).entry(queueId(), key);
      if (indexed.isPresent()) {
        return new StoredEntry(indexed.get(), tier);
      }
    }
    Unspilled.Waiting message = findUnspilled(key);
    return message == null ? null : message.asStored();
  }

  private Unspilled.@Nullable Waiting findUnspilled(long key) {
    return unspilled == null
        ? null
        : unspilled.range(key, key + 1, 1).stream().findFirst().orElse(null);
  }

  /** Returns the first timers from a given one on, in time order. */
  List<Timer> timers(Timer.Kind kind, Timer from, int limit) {
    List<Timer> timers = new ArrayList<>();
    tiers.forEach(tier -> timers.addAll(storage.store(tier).timers(queueId(), kind, from, limit)));
    if (unspilled != null) {
      timers.addAll(unspilled.timers(kind, from, limit));
    }
    timers.sort(Timers.ORDER);
    return timers.subList(0, Math.min(limit, timers.size()));
  }

  DelayCount.Reading delayedAfter(StorageTier tier, long now) {
    return storage.store(tier).delayedAfter(queueId(), now);
  }

  /** Reads the bodies of entries, keeping their order. */
  List<QueueEntry> load(List<StoredEntry> entries) {
    List<QueueEntry> loaded = new ArrayList<>(entries.size());
    for (StorageTier tier : tiers) {
      List<IndexEntry> there = new ArrayList<>(entries.size());
      for (StoredEntry entry : entries) {
        if (entry.tier() == tier) {
          there.add(entry.indexed());
        }
      }
      List<EncodedMessage> messages = storage.store(tier).read(queueId(), there);
      for (int i = 0; i < there.size(); i++) {
        loaded.add(
            new QueueEntry(there.get(i).key(), messages.get(i), there.get(i).deliveries(), tier));
      }
    }
    for (StoredEntry entry : unspilled == null ? List.<StoredEntry>of() : entries) {
      if (entry.tier() == StorageTier.MEMORY) {
        loaded.add(requireNonNull(findUnspilled(entry.key())).entry());
      }
    }
    if (tiers.size() > 1 || unspilled != null) {
      loaded.sort(Comparator.comparingLong(QueueEntry::key));
    }
    messagesRead += loaded.size();
    return loaded;
  }

  /**
   * Writes to the spill files those of some entries that have no other home. It does not fail: what
   * cannot be written is {@link Unspilled}.
   *
   * @param notBefore when their delay ends, or 0
   */
  void spill(List<QueueEntry> entries, long notBefore) {
    spill(
        entries.stream()
            .filter(entry -> entry.tier() == StorageTier.MEMORY)
            .map(entry -> new Unspilled.Waiting(entry, notBefore))
            .toList());
  }

  private void spill(List<Unspilled.Waiting> messages) {
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < messages.size(); i++) {
      bytes += messages.get(i).entry().cost();
      if (bytes >= SPILL_BATCH_BYTES || i + 1 == messages.size()) {
        List<Unspilled.Waiting> batch = messages.subList(from, i + 1);
        if (storage.diskFloor().admitOptionalWrite(bytes) && write(batch)) {
          batch.forEach(message -> forgetUnspilled(message.entry().key()));
        } else {
          unspilled = unspilled != null ? unspilled : new Unspilled(storage.memory());
          batch.forEach(unspilled::add);
        }
        from = i + 1;
        bytes = 0;
      }
    }
  }

  private boolean write(List<Unspilled.Waiting> batch) {
    try {
      submit(
          StorageTier.SPILL,
          batch.stream()
              .<Command>map(each -> each.entry().toAdd(queueId(), each.notBefore(), 0))
              .toList());
      return true;
    } catch (RuntimeException e) {
      if (unspilled == null) {
        LoggerFactory.getLogger(Backlog.class)
            .warn("{} keeps in memory what it cannot spill. {}", identity, e.getMessage());
      }
      return false;
    }
  }

  boolean hasUnspilled() {
    return unspilled != null;
  }

  /** Tries again to write what could not be, and returns how many messages are still left. */
  int spillAgain() {
    spill(allUnspilled());
    return allUnspilled().size();
  }

  private List<Unspilled.Waiting> allUnspilled() {
    return unspilled == null ? List.of() : unspilled.range(0, MessageKey.NONE, Integer.MAX_VALUE);
  }

  /** Learns that a message which may have been {@link Unspilled} is now somewhere else. */
  void forgetUnspilled(long key) {
    if (unspilled != null) {
      unspilled.remove(key);
      unspilled = unspilled.isEmpty() ? null : unspilled;
    }
  }

  /** Removes waiting messages from where they are kept. */
  void remove(StorageTier tier, List<Long> keys) {
    if (tier == StorageTier.MEMORY) {
      keys.forEach(this::forgetUnspilled);
    } else {
      submit(
          tier,
          keys.stream().<Command>map(key -> new RemoveMessageCommand(queueId(), key)).toList());
    }
  }

  void submit(StorageTier tier, List<Command> commands) {
    if (!commands.isEmpty()) {
      definedIn(tier).commit(commands);
    }
  }

  /** Deletes the queue from every store that knows it. */
  void delete() {
    allUnspilled().forEach(message -> forgetUnspilled(message.entry().key()));
    for (StorageTier tier : tiers) {
      submit(tier, List.of(new DeleteCommand(queueId())));
      storage.store(tier).wakeMaintenance();
    }
  }
}
