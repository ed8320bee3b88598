package io.spillway.broker.queue;

import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads some of a last-value queue's stored messages, a page at a time. It includes those in flight
 * and those that wait for a redelivery, but not those that are not yet due. Guarded by the queue's
 * monitor.
 */
final class LastValueScan {
  private static final int PAGE_MESSAGES = 256;
  private static final int PAGE_BYTES = 1 << 20;

  private final Backlog backlog;

  /** For each bucket that has yet to be read, the key to go on from. */
  private final TreeMap<Integer, Long> fromKeys = new TreeMap<>();

  private long toSequence;
  private @Nullable Timer fromDue;
  private long toDueMillis;

  LastValueScan(Backlog backlog) {
    this.backlog = backlog;
  }

  void addSequences(long from, long to) {
    for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
      fromKeys.merge(bucket, MessageKey.inBucket(bucket, from), Math::min);
    }
    toSequence = to;
  }

  /** Adds the messages whose delays ended between two times. */
  void addDue(long fromMillis, long toMillis) {
    fromDue = new Timer(fromMillis, 0);
    toDueMillis = toMillis;
  }

  boolean isDone() {
    return fromKeys.isEmpty() && fromDue == null;
  }

  void clear() {
    fromKeys.clear();
    fromDue = null;
  }

  /** Passes on the next page of messages. The action may {@link #clear} the scan. */
  void step(long now, Consumer<QueueEntry> action) {
    if (fromDue != null) {
      stepByDueTime(fromDue, now, action);
    } else {
      stepByKey(fromKeys.firstEntry(), now, action);
    }
  }

  private void stepByKey(Map.Entry<Integer, Long> from, long now, Consumer<QueueEntry> action) {
    Backlog.Page page =
        backlog.page(from.getValue(), PAGE_MESSAGES, PAGE_BYTES, each -> hasEntered(each, now));
    if (!read(page.entries(), action)) {
      return;
    }
    if (page.nextKey() == MessageKey.NONE || MessageKey.sequence(page.nextKey()) > toSequence) {
      fromKeys.remove(from.getKey());
    } else {
      fromKeys.replace(from.getKey(), page.nextKey());
    }
  }

  private void stepByDueTime(Timer from, long now, Consumer<QueueEntry> action) {
    List<Timer> timers = backlog.timers(Timer.Kind.DUE, from, PAGE_MESSAGES);
    long bytes = 0;
    for (Timer timer : timers) {
      if (timer.time() > toDueMillis) {
        break;
      }
      StoredEntry entry = backlog.find(timer.key());
      if (entry != null && hasEntered(entry, now)) {
        bytes += entry.indexed().size();
        if (!read(List.of(entry), action) || fromDue == null) {
          return;
        }
      }
      fromDue = new Timer(timer.time(), timer.key() + 1);
      if (bytes > PAGE_BYTES) {
        return;
      }
    }
    if (Objects.equals(fromDue, from)) {
      fromDue = null;
    }
  }

  /** Returns false if a message in flight has been acknowledged and reclaimed meanwhile. */
  private boolean read(List<StoredEntry> entries, Consumer<QueueEntry> action) {
    List<QueueEntry> loaded;
    try {
      loaded = backlog.load(entries);
    } catch (RuntimeException e) {
      if (entries.stream().allMatch(each -> backlog.find(each.key()) != null)) {
        throw e;
      }
      return false;
    }
    loaded.forEach(action);
    return true;
  }

  private boolean hasEntered(StoredEntry entry, long now) {
    return backlog.isVisible(entry)
        && (entry.indexed().deliveries() > 0 || entry.indexed().notBefore() <= now);
  }
}
