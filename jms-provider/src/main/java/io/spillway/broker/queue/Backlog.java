package io.spillway.broker.queue;

import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One queue's messages on disk, in the journal and the spill files, seen as one ordered run. */
final class Backlog {
  private static final int MIN_ROWS_PER_PAGE = 16;
  private static final int SPILL_BATCH_BYTES = 512 << 10;

  private final Storage storage;
  private final long queueId;
  private final ByteBuffer definition;
  private final Set<Long> inFlight = new HashSet<>();
  private volatile List<Home> homes = List.of();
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
      return nextKey != MessageKey.NONE || lane + 1 == MessageKey.LANES
          ? nextKey
          : MessageKey.inLane(lane + 1, 0);
    }
  }

  Backlog(Storage storage, long queueId, ByteBuffer definition) {
    this.storage = storage;
    this.queueId = queueId;
    this.definition = definition;
  }

  /** Returns the stores that know this queue. It may be read without the queue's lock. */
  List<Home> homes() {
    return homes;
  }

  long queueId() {
    return queueId;
  }

  long messagesRead() {
    return messagesRead;
  }

  /** Returns a store, having defined this queue in it if this is its first use. */
  MessageStore definedIn(Home home) {
    MessageStore store = storage.store(home);
    if (!homes.contains(home)) {
      store.submit(List.of(new DefineCommand(queueId, definition)));
      foundIn(home);
    }
    return store;
  }

  void foundIn(Home home) {
    homes = homes.isEmpty() ? List.of(home) : Home.STORES;
  }

  /** The index has a message before it is synced. Only this lets a reader see it. */
  void reveal(long sequence) {
    visibleSequence = Math.max(visibleSequence, sequence);
  }

  void markInFlight(QueueEntry entry) {
    if (entry.home() != Home.MEMORY) {
      inFlight.add(entry.key());
    }
  }

  void clearInFlight(QueueEntry entry) {
    if (entry.home() != Home.MEMORY) {
      inFlight.remove(entry.key());
    }
  }

  void markInFlight(long key) {
    inFlight.add(key);
  }

  void clearInFlight(long key) {
    inFlight.remove(key);
  }

  /** Tells whether a message is the queue's to deliver or discard, delay aside. */
  boolean isUnclaimed(StoredEntry entry) {
    return !entry.indexed().isHeld()
        && (entry.home() == Home.SPILL || MessageKey.sequence(entry.key()) <= visibleSequence)
        && (inFlight.isEmpty() || !inFlight.contains(entry.key()));
  }

  boolean isWaiting(StoredEntry entry, long now) {
    return entry.indexed().isDue(now) && isUnclaimed(entry);
  }

  /** Returns the next waiting messages of a lane: up to the limits, but one if there is one. */
  Page page(long fromKey, int maxCount, long maxBytes, long now) {
    return page(fromKey, maxCount, maxBytes, entry -> isWaiting(entry, now));
  }

  Page page(long fromKey, int maxCount, long maxBytes, Predicate<StoredEntry> wanted) {
    int rows = Math.max(maxCount, MIN_ROWS_PER_PAGE);
    long nextKey = MessageKey.NONE;
    List<StoredEntry> found = new ArrayList<>();
    for (Home home : homes) {
      List<IndexEntry> some =
          storage
              .store(home)
              .entries(queueId, fromKey, MessageKey.endOfLane(MessageKey.lane(fromKey)), rows);
      for (IndexEntry indexed : some) {
        found.add(new StoredEntry(indexed, home));
      }
      if (some.size() == rows) {
        nextKey = Math.min(nextKey, some.get(rows - 1).key() + 1);
      }
    }
    if (homes.size() > 1) {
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
    for (Home home : homes) {
      Optional<IndexEntry> indexed = storage.store(home).entry(queueId, key);
      if (indexed.isPresent()) {
        return new StoredEntry(indexed.get(), home);
      }
    }
    return null;
  }

  List<Timer> timers(Home home, Timer.Kind kind, Timer from, int limit) {
    return storage.store(home).timers(queueId, kind, from, limit);
  }

  DelayCount.Reading delayedAfter(Home home, long now) {
    return storage.store(home).delayedAfter(queueId, now);
  }

  /** Reads the bodies of entries, keeping their order. */
  List<QueueEntry> load(List<StoredEntry> entries) {
    List<QueueEntry> loaded = new ArrayList<>(entries.size());
    for (Home home : homes) {
      List<IndexEntry> there = new ArrayList<>(entries.size());
      for (StoredEntry entry : entries) {
        if (entry.home() == home) {
          there.add(entry.indexed());
        }
      }
      List<EncodedMessage> messages = storage.store(home).read(queueId, there);
      for (int i = 0; i < there.size(); i++) {
        loaded.add(
            new QueueEntry(there.get(i).key(), messages.get(i), there.get(i).deliveries(), home));
      }
    }
    if (homes.size() > 1) {
      loaded.sort(Comparator.comparingLong(QueueEntry::key));
    }
    messagesRead += loaded.size();
    return loaded;
  }

  /** Writes to the spill files those of some entries that have no other home. */
  void spill(List<QueueEntry> entries) {
    List<Command> batch = new ArrayList<>();
    long bytes = 0;
    for (QueueEntry entry : entries) {
      if (entry.home() == Home.MEMORY) {
        batch.add(entry.toAdd(queueId, 0));
        bytes += entry.cost();
      }
      if (bytes >= SPILL_BATCH_BYTES) {
        submit(Home.SPILL, batch);
        batch = new ArrayList<>();
        bytes = 0;
      }
    }
    submit(Home.SPILL, batch);
  }

  void remove(Home home, long key) {
    if (home != Home.MEMORY) {
      submit(home, List.of(new RemoveMessageCommand(queueId, key)));
    }
  }

  void submit(Home home, List<Command> commands) {
    if (!commands.isEmpty()) {
      definedIn(home).submit(commands);
    }
  }

  /** Deletes the queue from every store that knows it. */
  void delete() {
    for (Home home : homes) {
      submit(home, List.of(new DeleteCommand(queueId)));
      storage.store(home).tidySoon();
    }
  }
}
