package io.spillway.broker.queue;

import io.spillway.admin.Counters;
import io.spillway.message.EncodedMessage;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one queue's figures from its counters and the fronts of its lanes. It never scans: at most
 * it reads one message, and that only if another has come to the front. Guarded by the queue's
 * monitor.
 */
public final class QueueMeter {
  private static final int GROUP_SAMPLES_PER_LANE = 32;

  /** Every queue remembers its front outside any budget, and a group id can be megabytes. */
  private static final int MAX_KEPT_GROUP_CHARS = 128;

  private static final Front NO_FRONT = new Front(MessageKey.NONE, Long.MAX_VALUE, null);

  private final MessageQueue queue;
  private final Contents contents;
  private final Rates rates;
  private Front spilledFront = NO_FRONT;
  private long spilledFrontVersion = -1;

  /** Guarded by this, which is the last lock. Null until there is an event, as in most queues. */
  private long @Nullable [] eventCounts;

  /** What is remembered of the first message on disk. */
  private record Front(long key, long dueMillis, @Nullable String group) {}

  QueueMeter(MessageQueue queue) {
    this.queue = queue;
    this.contents = queue.contents;
    this.rates = new Rates(queue.storage.now());
  }

  /** Takes a sample for the rates, and keeps the count of delayed messages close to the clock. */
  public void sample(long now) {
    synchronized (queue) {
      rates.sample(now, contents.added, contents.removed);
      delayed(now);
    }
  }

  /**
   * Counts messages for this queue and for the broker, unless the queue is the broker's own. It may
   * be called under any lock.
   *
   * @param reason a sentence for the log
   */
  public void count(MessageEvent event, long messages, String reason) {
    if (messages > 0 && queue.description() != null) {
      add(event, messages);
      queue.storage.totals().count(event, messages, queue, reason);
    }
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would take several times the heap.
  private synchronized void add(MessageEvent event, long messages) {
    if (eventCounts == null) {
      eventCounts = new long[MessageEvent.ALL.size()];
    }
    eventCounts[event.ordinal()] += messages;
  }

  @SuppressWarnings("EnumOrdinal")
  public synchronized Counters counters() {
    long[] counts = eventCounts;
    return MessageEvent.countersOf(event -> counts == null ? 0 : counts[event.ordinal()]);
  }

  public Reading read() {
    synchronized (queue) {
      long now = queue.storage.now();
      QueueStatistics statistics = queue.statistics();
      long notTaken = statistics.depth() - statistics.inFlight();
      long delayed = Math.min(notTaken, delayed(now));
      Front front = NO_FRONT;
      String unreadable = null;
      try {
        front = notTaken > delayed && queue.isOpen() ? spilledFront(now) : NO_FRONT;
      } catch (RuntimeException e) {
        spilledFrontVersion = -1;
        unreadable = String.valueOf(e.getMessage()); // The other figures matter all the more.
      }
      long bodiesInMemory =
          statistics.bytesInMemory() - statistics.inMemory() * QueueEntry.costOf(0);
      return new Reading(
          statistics,
          delayed,
          Math.max(0, contents.nextDue.time() - now),
          statistics.bytes() - contents.inFlightBytes - bodiesInMemory,
          now - Math.min(now, oldestDue(front)),
          queue.isPaused(),
          rates.read(now, contents.added, contents.removed),
          contents.capacity.limitReached(),
          contents.capacity.reservedCount(),
          contents.capacity.sendersWaiting(),
          consumers(),
          heldGroups(front, now),
          unreadable);
    }
  }

  public List<Reading.Taker> consumers() {
    synchronized (queue) {
      long now = queue.storage.now();
      return contents.consumers.all().stream().map(each -> describe(each, now)).toList();
    }
  }

  private long delayed(long now) {
    if (!queue.isLive()) {
      return 0;
    }
    long count = queue.timers.delayed(now);
    queue.schedule();
    return count;
  }

  private long oldestDue(Front front) {
    long oldest = front.dueMillis();
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket lane = contents.head.lane(number);
      if (lane.size() > 0) {
        oldest = Math.min(oldest, dueMillis(lane.get(0).message()));
      }
    }
    return oldest;
  }

  /** Returns the earliest of the messages that lead a lane and are not in memory. */
  private Front spilledFront(long now) {
    // Shedding moves the front to disk with no other change, and time alone can end a delay.
    long version = contents.version + contents.head.timesShed();
    if (version == spilledFrontVersion && contents.nextDue.time() > now) {
      return spilledFront;
    }
    StoredEntry first = null;
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket lane = contents.head.lane(number);
      StoredEntry entry = lane.size() == 0 ? contents.head.peekSpilled(lane, now) : null;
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
      EncodedMessage message = contents.backlog.load(List.of(first)).get(0).message();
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

  /** Messages that a group holds up end at the front, since all others are taken past them. */
  private List<Reading.HeldGroup> heldGroups(Front front, long now) {
    MessageGroups groups = contents.consumers.groups();
    if (groups.isEmpty()) {
      return List.of();
    }
    List<@Nullable String> names = new ArrayList<>();
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket lane = contents.head.lane(number);
      for (int i = 0; i < Math.min(lane.size(), GROUP_SAMPLES_PER_LANE); i++) {
        names.add(lane.get(i).message().groupId());
      }
    }
    names.add(front.group());
    Map<GroupOwner, Reading.HeldGroup> held = new LinkedHashMap<>();
    for (String name : names) {
      GroupOwner owner = groups.ownerOf(name);
      if (name != null && owner != null && !held.containsKey(owner)) {
        Reading.Taker consumer = owner.consumer == null ? null : describe(owner.consumer, now);
        held.put(owner, new Reading.HeldGroup(name, owner.sessionId, consumer));
      }
    }
    return List.copyOf(held.values());
  }

  private Reading.Taker describe(QueueConsumer consumer, long now) {
    Activity activity = consumer.activity;
    return new Reading.Taker(
        consumer.owner.sessionId,
        consumer.selector == null ? "" : consumer.selector.text(),
        consumer.exclusive,
        contents.consumers.hasTurn(consumer),
        activity.taken,
        Math.max(0, now - activity.tookAtMillis),
        Math.max(0, now - activity.askedAtMillis),
        contents.consumers.isWaiting(consumer),
        activity.foundNothing);
  }
}
