package io.spillway.broker.paging;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.log.CommitLog;
import io.spillway.broker.paging.UnwrittenMessages.Waiting;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.KeyMap;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One queue's messages on disk, in the journal and the spill files, seen as one ordered run. */
public final class Backlog {
  private static final int MIN_ROWS_PER_PAGE = 16;
  private static final int SPILL_BATCH_BYTES = 512 << 10;
  private static final int KEPT_IN_FLIGHT = 256;
  private static final List<StorageTier> ONLY_JOURNAL = List.of(StorageTier.JOURNAL);
  private static final List<StorageTier> ONLY_SPILL = List.of(StorageTier.SPILL);

  private final Storage storage;
  private final IoManager manager;
  private volatile QueueIdentity identity;
  private @Nullable KeyMap<Boolean> inFlight;
  private @Nullable UnwrittenMessages unwritten;
  private volatile List<StorageTier> tiers = List.of();
  private long visibleSequence;
  private long messagesRead;

  /**
   * Waiting messages in key order.
   *
   * @param nextKey where to go on from, or {@link MessageKey#NONE} at the end of the bucket
   */
  public record Page(List<StoredEntry> entries, long nextKey) {
    public long bytes() {
      long bytes = 0;
      for (StoredEntry entry : entries) {
        bytes += entry.indexed().size();
      }
      return bytes;
    }

    /** Returns where a walk over all buckets continues, given this page's bucket. */
    public long nextKeyFromBucket(int bucket) {
      return nextKey != MessageKey.NONE || bucket + 1 == MessageKey.BUCKETS
          ? nextKey
          : MessageKey.inBucket(bucket + 1, 0);
    }
  }

  public Backlog(Storage storage, QueueIdentity identity) {
    this.storage = storage;
    this.identity = identity;
    this.manager = storage.managers().forQueue(identity);
  }

  public IoManager manager() {
    return manager;
  }

  MessageStore store(StorageTier tier) {
    return storage.store(tier, manager);
  }

  /** Returns the stores that know this queue. It may be read without the queue's lock. */
  public List<StorageTier> tiers() {
    return tiers;
  }

  public long queueId() {
    return identity.id();
  }

  public long messagesRead() {
    return messagesRead;
  }

  /** Returns a tier's log, having defined this queue in it if this is its first use. */
  public CommitLog definedIn(StorageTier tier) {
    CommitLog log = storage.log(tier, manager);
    if (!tiers.contains(tier)) {
      log.commit(List.of(new DefineCommand(queueId(), identity.definition().apply(identity))));
      foundIn(tier);
    }
    return log;
  }

  public void foundIn(StorageTier tier) {
    tiers =
        !tiers.isEmpty()
            ? StorageTier.STORES
            : tier == StorageTier.JOURNAL ? ONLY_JOURNAL : ONLY_SPILL;
  }

  /** Lets readers see journalled messages up to a sequence. The index has them before the sync. */
  public void makeVisible(long sequence) {
    visibleSequence = Math.max(visibleSequence, sequence);
  }

  public long visibleSequence() {
    return visibleSequence;
  }

  /** Notes that a waiting message has gone into flight. */
  public void markInFlight(QueueEntry entry) {
    if (entry.tier() != StorageTier.MEMORY) {
      markInFlight(entry.key());
    }
    forgetUnwritten(entry.key());
  }

  public void markInFlight(long key) {
    inFlight = inFlight != null ? inFlight : new KeyMap<>();
    inFlight.put(key, true);
  }

  public void clearInFlight(long key) {
    if (inFlight != null && inFlight.remove(key) != null && inFlight.capacity() > KEPT_IN_FLIGHT) {
      shrink();
    }
  }

  public void shrink() {
    if (inFlight != null && inFlight.size() == 0) {
      inFlight = null;
    }
  }

  /** Tells whether a message has arrived, which one in the journal does only after its sync. */
  public boolean isVisible(StoredEntry entry) {
    return entry.tier() != StorageTier.JOURNAL
        || MessageKey.sequence(entry.key()) <= visibleSequence;
  }

  /** Tells whether a message is visible, and neither in flight nor held by a transaction. */
  public boolean isUnclaimed(StoredEntry entry) {
    return !entry.indexed().isHeld()
        && isVisible(entry)
        && (inFlight == null || inFlight.get(entry.key()) == null);
  }

  public void setIdentity(QueueIdentity withOtherSettings) {
    identity = withOtherSettings;
  }

  /** Tells whether a message can be delivered. One that is bound for the expiry queue cannot. */
  public boolean isWaiting(StoredEntry entry, long now) {
    return entry.indexed().isDue(now)
        && isUnclaimed(entry)
        && !(entry.hasExpired(now) && mayKeepExpired(entry));
  }

  /** Only persistent messages are kept, and a durable queue has all of those in the journal. */
  public boolean mayKeepExpired(StoredEntry entry) {
    return identity.settings().expiryQueue() != null
        && (entry.tier() == StorageTier.JOURNAL || !identity.durable());
  }

  /** Tells whether a message goes to the expiry queue when it expires. */
  public boolean keepsExpired(QueueEntry entry) {
    return entry.message().persistent() && identity.settings().expiryQueue() != null;
  }

  /** Returns a bucket's next waiting messages, within the limits, but at least one if any exist. */
  public Page page(long fromKey, int maxCount, long maxBytes, long now) {
    return page(fromKey, maxCount, maxBytes, entry -> isWaiting(entry, now));
  }

  public Page page(long fromKey, int maxCount, long maxBytes, Predicate<StoredEntry> wanted) {
    int rows = Math.max(maxCount, MIN_ROWS_PER_PAGE);
    long endKey = MessageKey.endOfBucket(MessageKey.bucket(fromKey));
    long nextKey = MessageKey.NONE;
    List<StoredEntry> found = new ArrayList<>();
    for (StorageTier tier : tiers) {
      List<IndexEntry> some = store(tier).entries(queueId(), fromKey, endKey, rows);
      for (IndexEntry indexed : some) {
        found.add(new StoredEntry(indexed, tier));
      }
      if (some.size() == rows) {
        nextKey = Math.min(nextKey, some.get(rows - 1).key() + 1);
      }
    }
    if (unwritten != null) {
      List<Waiting> some = unwritten.range(fromKey, endKey, rows);
      some.forEach(message -> found.add(message.asStored()));
      if (some.size() == rows) {
        nextKey = Math.min(nextKey, some.get(rows - 1).entry().key() + 1);
      }
    }
    if (tiers.size() > 1 || unwritten != null) {
      found.sort(Comparator.comparingLong(StoredEntry::key));
    }
    return toPage(found, nextKey, maxCount, maxBytes, wanted);
  }

  private static Page toPage(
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

  public @Nullable StoredEntry find(long key) {
    for (StorageTier tier : tiers) {
      Optional<IndexEntry> indexed = store(tier).entry(queueId(), key);
      if (indexed.isPresent()) {
        return new StoredEntry(indexed.get(), tier);
      }
    }
    Waiting message = findUnwritten(key);
    return message == null ? null : message.asStored();
  }

  private @Nullable Waiting findUnwritten(long key) {
    return unwritten == null ? null : unwritten.find(key);
  }

  /** Returns the first timers from a given one on, in time order. */
  public List<Timer> timers(Timer.Kind kind, Timer from, int limit) {
    List<Timer> timers = new ArrayList<>();
    tiers.forEach(tier -> timers.addAll(store(tier).timers(queueId(), kind, from, limit)));
    if (unwritten != null) {
      timers.addAll(unwritten.timers(kind, from, limit));
    }
    timers.sort(Timers.ORDER);
    return timers.subList(0, Math.min(limit, timers.size()));
  }

  DelayCount.Reading delayedAfter(StorageTier tier, long now) {
    return store(tier).delayedAfter(queueId(), now);
  }

  public QueueEntry load(StoredEntry entry) {
    return load(List.of(entry)).get(0);
  }

  /** Reads the bodies of entries, keeping their order. */
  public List<QueueEntry> load(List<StoredEntry> entries) {
    List<QueueEntry> loaded = new ArrayList<>(entries.size());
    for (StorageTier tier : tiers) {
      List<IndexEntry> there = new ArrayList<>(entries.size());
      for (StoredEntry entry : entries) {
        if (entry.tier() == tier) {
          there.add(entry.indexed());
        }
      }
      List<EncodedMessage> messages = store(tier).read(queueId(), there);
      for (int i = 0; i < there.size(); i++) {
        loaded.add(
            new QueueEntry(there.get(i).key(), messages.get(i), there.get(i).deliveries(), tier));
      }
    }
    for (StoredEntry entry : unwritten == null ? List.<StoredEntry>of() : entries) {
      if (entry.tier() == StorageTier.MEMORY) {
        loaded.add(requireNonNull(findUnwritten(entry.key())).entry());
      }
    }
    if (tiers.size() > 1 || unwritten != null) {
      loaded.sort(Comparator.comparingLong(QueueEntry::key));
    }
    messagesRead += loaded.size();
    return loaded;
  }

  /**
   * Writes to the spill files those entries that are in no store yet. It never fails: what cannot
   * be written is kept in {@link UnwrittenMessages}.
   *
   * @param notBefore when their delay ends, or 0
   */
  public void spill(List<QueueEntry> entries, long notBefore) {
    Stream<QueueEntry> unstored =
        entries.stream().filter(each -> each.tier() == StorageTier.MEMORY);
    spill(unstored.map(entry -> new Waiting(entry, notBefore)).toList());
  }

  private void spill(List<Waiting> messages) {
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < messages.size(); i++) {
      bytes += messages.get(i).entry().cost();
      if (bytes >= SPILL_BATCH_BYTES || i + 1 == messages.size()) {
        List<Waiting> batch = messages.subList(from, i + 1);
        if (manager.floor().admitOptionalWrite(bytes) && write(batch)) {
          batch.forEach(message -> forgetUnwritten(message.entry().key()));
        } else {
          unwritten = unwritten != null ? unwritten : new UnwrittenMessages(storage.memory());
          batch.forEach(unwritten::add);
        }
        from = i + 1;
        bytes = 0;
      }
    }
  }

  private boolean write(List<Waiting> batch) {
    try {
      Stream<Command> adds =
          batch.stream().map(each -> each.entry().toAdd(queueId(), each.notBefore(), 0));
      definedIn(StorageTier.SPILL).commit(adds.toList());
      return true;
    } catch (RuntimeException e) {
      if (unwritten == null) {
        LoggerFactory.getLogger(Backlog.class)
            .warn("{} keeps in memory what it cannot spill. {}", identity, e.getMessage());
      }
      return false;
    }
  }

  /** Records in the spill files how far delivery may have got. A failure is only logged. */
  public void saveSpillHorizon(long sequence) {
    try {
      if (tiers.contains(StorageTier.SPILL)) {
        definedIn(StorageTier.SPILL).commit(List.of(new HorizonCommand(queueId(), sequence)));
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Backlog.class)
          .warn(
              "{} cannot record which non-persistent messages were delivered. {}",
              identity,
              e.getMessage());
    }
  }

  /** A body may lie with another I/O manager than its queue's. */
  public boolean isBodyOnStalledVolume(QueueEntry entry) {
    BodyPointer body = entry.message().bodyPointer();
    return body != null && storage.managers().named(storage.bodies().managerOf(body)).isStalled();
  }

  public int countUnwritten() {
    return allUnwritten().size();
  }

  public boolean hasUnwritten() {
    return unwritten != null;
  }

  /** Tries again to write what could not be, and returns how many messages are still left. */
  public int retryUnwritten() {
    spill(allUnwritten());
    return allUnwritten().size();
  }

  private List<Waiting> allUnwritten() {
    return unwritten == null ? List.of() : unwritten.range(0, MessageKey.NONE, Integer.MAX_VALUE);
  }

  /** Drops a message from the {@link UnwrittenMessages}, if it is among them. */
  void forgetUnwritten(long key) {
    if (unwritten != null) {
      unwritten.remove(key);
      unwritten = unwritten.isEmpty() ? null : unwritten;
    }
  }

  /** Removes waiting messages from where they are kept. */
  public void remove(StorageTier tier, List<Long> keys) {
    if (tier == StorageTier.MEMORY) {
      keys.forEach(this::forgetUnwritten);
    } else if (!keys.isEmpty()) {
      Stream<Command> removes = keys.stream().map(key -> new RemoveMessageCommand(queueId(), key));
      definedIn(tier).commit(removes.toList());
    }
  }

  /** Deletes the queue from every store that knows it. */
  public void delete() {
    allUnwritten().forEach(message -> forgetUnwritten(message.entry().key()));
    for (StorageTier tier : tiers) {
      definedIn(tier).commit(List.of(new DeleteCommand(queueId())));
      store(tier).wakeMaintenance();
    }
  }
}
