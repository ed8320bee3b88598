package io.spillway.broker.paging;

import io.spillway.broker.storage.MemoryBudget;
import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.Timer;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Non-persistent messages that have had to leave a queue's cache, and that could not be written to
 * the spill files. They stay in memory, and the {@link Backlog} shows them as if they were on disk,
 * until they are consumed or can be written.
 */
final class UnwrittenMessages {
  private final MemoryBudget memory;
  private final TreeMap<Long, Waiting> messages = new TreeMap<>();

  /** A message, and when its delay ends, or 0. */
  record Waiting(QueueEntry entry, long notBefore) {
    StoredEntry asStored() {
      long expiration = entry.message().expiration();
      int size = entry.message().size();
      return new StoredEntry(
          new IndexEntry(
              entry.key(), 0, size, 1, entry.deliveries(), expiration, notBefore, 0, null),
          StorageTier.MEMORY);
    }

    Timer timer(Timer.Kind kind) {
      return new Timer(
          kind == Timer.Kind.DUE ? notBefore : entry.message().expiration(), entry.key());
    }
  }

  UnwrittenMessages(MemoryBudget memory) {
    this.memory = memory;
  }

  void add(Waiting message) {
    remove(message.entry().key());
    messages.put(message.entry().key(), message);
    memory.charge(message.entry().cost());
  }

  void remove(long key) {
    Waiting message = messages.remove(key);
    if (message != null) {
      memory.release(message.entry().cost());
    }
  }

  boolean isEmpty() {
    return messages.isEmpty();
  }

  /** Returns at most so many, with keys from one up to but not including another. */
  List<Waiting> range(long fromKey, long toKey, int limit) {
    return messages.subMap(fromKey, toKey).values().stream().limit(limit).toList();
  }

  @Nullable Waiting find(long key) {
    return messages.get(key);
  }

  List<Timer> timers(Timer.Kind kind, Timer from, int limit) {
    return messages.values().stream()
        .map(message -> message.timer(kind))
        .filter(timer -> timer.time() != 0 && Timers.ORDER.compare(timer, from) >= 0)
        .sorted(Timers.ORDER)
        .limit(limit)
        .toList();
  }
}
