package io.spillway.broker.queue;

import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.PriorityBucket;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.message.EncodedMessage;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a snapshot of one queue from its counters and the fronts of its buckets. It never scans: at
 * most it reads one message, and only if the first on disk has changed. Guarded by the queue's
 * monitor.
 */
final class QueueMeter {
  private static final int GROUP_SAMPLES_PER_BUCKET = 32;

  /** The first message is remembered outside any budget, and a group id can be megabytes. */
  private static final int MAX_KEPT_GROUP_CHARS = 128;

  private static final Front NO_FRONT = new Front(MessageKey.NONE, Long.MAX_VALUE, null);

  private final MessageQueue queue;
  private final MessageCache cache;
  private final Backlog backlog;
  private final Timers timers;
  private final Consumers consumers;
  private Front spilledFront = NO_FRONT;
  private long spilledFrontVersion = -1;

  /** What is remembered of the first message on disk. */
  private record Front(long key, long dueMillis, @Nullable String group) {}

  QueueMeter(
      MessageQueue queue, MessageCache cache, Backlog backlog, Timers timers, Consumers consumers) {
    this.queue = queue;
    this.cache = cache;
    this.backlog = backlog;
    this.timers = timers;
    this.consumers = consumers;
  }

  /** Tells whether keeping this meter would save the next snapshot a read. */
  boolean remembersFront() {
    return !spilledFront.equals(NO_FRONT);
  }

  /** Takes a snapshot, given {@link QueueContents#version}. */
  QueueSnapshot read(long version, long now) {
    QueueStatistics statistics = queue.statistics();
    long notInFlight = statistics.depth() - statistics.inFlight();
    long delayed = Math.min(notInFlight, queue.maintenance().countDelayed(now));
    Front front = NO_FRONT;
    String unreadable = null;
    try {
      front = notInFlight > delayed && queue.isOpen() ? spilledFront(version, now) : NO_FRONT;
    } catch (RuntimeException e) {
      spilledFrontVersion = -1;
      unreadable = String.valueOf(e.getMessage()); // The other figures matter all the more.
    }
    long bodiesInMemory = statistics.bytesInMemory() - statistics.inMemory() * QueueEntry.costOf(0);
    return new QueueSnapshot(
        statistics,
        delayed,
        Math.max(0, timers.nextDue().time() - now),
        statistics.bytes() - queue.inFlight().bytes() - bodiesInMemory,
        now - Math.min(now, oldestDue(front)),
        queue.isPaused(),
        queue.counters().traffic(now),
        queue.quota().limitReached(),
        queue.quota().reservedMessages(),
        queue.quota().sendersWaiting(),
        consumers.describe(now),
        heldGroups(front, now),
        unreadable);
  }

  private long oldestDue(Front front) {
    long oldest = front.dueMillis();
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket bucket = cache.bucket(number);
      if (bucket.size() > 0) {
        oldest = Math.min(oldest, dueMillis(bucket.get(0).message()));
      }
    }
    return oldest;
  }

  /** Returns the earliest of the messages that lead a bucket and are not in memory. */
  private Front spilledFront(long contentsVersion, long now) {
    // Shedding moves the front to disk with no other change, and time alone can end a delay.
    long version = contentsVersion + cache.timesShed();
    if (version == spilledFrontVersion && timers.nextDue().time() > now) {
      return spilledFront;
    }
    StoredEntry first = null;
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket bucket = cache.bucket(number);
      StoredEntry entry = bucket.size() == 0 ? cache.peekSpilled(bucket, now) : null;
      if (entry != null
          && (first == null
              || MessageKey.sequence(entry.key()) < MessageKey.sequence(first.key()))) {
        first = entry;
      }
    }
    spilledFrontVersion = first == null ? -1 : version;
    if (first == null) {
      spilledFront = NO_FRONT;
    } else if (first.key() != spilledFront.key()) {
      EncodedMessage message = backlog.load(first).message();
      String group = message.groupId();
      boolean kept = group != null && group.length() <= MAX_KEPT_GROUP_CHARS;
      spilledFront = new Front(first.key(), dueMillis(message), kept ? group : null);
    }
    return spilledFront;
  }

  /** A message that carries no time at all counts as new. */
  private static long dueMillis(EncodedMessage message) {
    long due = Math.max(message.deliveryTime(), message.timestamp());
    return due > 0 ? due : Long.MAX_VALUE;
  }

  /** Messages that a group holds up collect at the front, since consumers take all the others. */
  private List<QueueSnapshot.HeldGroup> heldGroups(Front front, long now) {
    if (!consumers.hasGroups()) {
      return List.of();
    }
    List<@Nullable String> names = new ArrayList<>();
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket bucket = cache.bucket(number);
      for (int i = 0; i < Math.min(bucket.size(), GROUP_SAMPLES_PER_BUCKET); i++) {
        names.add(bucket.get(i).message().groupId());
      }
    }
    names.add(front.group());
    return consumers.describeGroups(names, now);
  }
}
