package io.spillway.broker.flow;

import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.statistics.QueueCounters;
import io.spillway.config.QueueSettings;
import io.spillway.config.Units;
import io.spillway.config.WhenFull;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One queue's {@code maxMessages} and {@code maxBytes}: how much of that quota is used, how much is
 * reserved for commits, and which senders wait for it. Guarded by the queue's monitor, which the
 * methods for senders take themselves.
 */
public final class QueueQuota extends LeaseCounter {
  private final Owner queue;
  private final QueueCounters counters;
  private NavigableMap<QuotaTicket, CountAndBytes> line = Collections.emptyNavigableMap();
  private CountAndBytes reserved = CountAndBytes.NONE;
  private volatile QueueSettings settings; // Senders read it with no lock.
  private long depth;
  private long bytes;

  /** The queue that a quota belongs to. */
  public interface Owner {
    /** Tells whether the queue has been neither deleted nor shut down. */
    boolean isLive();

    /** As {@link #isLive}, but fails if the broker has been closed. */
    boolean isOpen();

    /** Discards the waiting message that was sent first, and tells whether there was one. */
    boolean dropOldest();
  }

  public QueueQuota(Owner queue, QueueSettings settings, QueueCounters counters) {
    this.queue = queue;
    this.settings = settings;
    this.counters = counters;
  }

  // For the queue

  /** Takes up other limits. What the queue holds beyond them stays. */
  public void setSettings(QueueSettings others) {
    settings = others;
    line.keySet().forEach(ticket -> ticket.wakeUp().run());
  }

  /** Returns the number of unacknowledged messages, delayed and in-flight ones included. */
  public long depth() {
    return depth;
  }

  public long bytes() {
    return bytes;
  }

  public long reservedMessages() {
    return reserved.count();
  }

  public int sendersWaiting() {
    return line.size();
  }

  public void add(long messages, long size) {
    depth += messages;
    bytes += size;
  }

  public void remove(long messages, long size) {
    add(-messages, -size);
    wakeSenders();
  }

  /** Returns the limit that keeps a sender waiting, or would refuse a typical message. */
  public @Nullable String limitReached() {
    CountAndBytes total = used().plus(reserved);
    for (CountAndBytes waiting : line.values()) {
      total = total.plus(waiting);
    }
    return limitBelow(
        line.isEmpty() ? total.plus(new CountAndBytes(1, bytes / Math.max(1, depth))) : total);
  }

  // For senders

  public boolean hasLimit() {
    return settings.maxMessages() != Long.MAX_VALUE || settings.maxBytes() != Long.MAX_VALUE;
  }

  /** Returns the limit that an amount would exceed even in an empty queue; null if none. */
  public @Nullable String limitBelow(CountAndBytes amount) {
    if (amount.count() > settings.maxMessages()) {
      return "maxMessages=" + settings.maxMessages();
    }
    return amount.bytes() > settings.maxBytes()
        ? "maxBytes=" + Units.formatSize(settings.maxBytes())
        : null;
  }

  /** Tells whether an amount fits with a margin for what other senders are about to reserve. */
  public boolean hasRoomToSpareFor(CountAndBytes amount) {
    CountAndBytes margin = new CountAndBytes(depth / 64, bytes / 64);
    return line.isEmpty() && limitBelow(used().plus(reserved).plus(amount).plus(margin)) == null;
  }

  /**
   * Reserves quota. If there is too little, joins the line and returns the limit in the way.
   *
   * @param onDrop is run for each message that the queue drops to make the room
   */
  public @Nullable String tryReserve(QuotaTicket ticket, CountAndBytes need, Runnable onDrop) {
    synchronized (queue) {
      String limit = queue.isOpen() ? limitInTheWay(ticket, need) : null;
      while (limit != null && dropsOldest() && dropOldest()) {
        onDrop.run();
        limit = limitInTheWay(ticket, need);
      }
      if (limit == null) {
        reserved = reserved.plus(need);
      } else {
        line = line.isEmpty() ? new TreeMap<>() : line;
        line.put(ticket, need);
      }
      return limit;
    }
  }

  /** Reserves quota even beyond the limits, for a branch that was prepared before a restart. */
  public void reserve(CountAndBytes need) {
    synchronized (queue) {
      reserved = reserved.plus(need);
    }
  }

  /**
   * Makes a change that quota was reserved for, and returns how much the queue grew. The
   * reservation shrinks by as much in the same step, so that other senders never see it counted
   * twice.
   */
  public CountAndBytes spendReserved(Runnable change) {
    synchronized (queue) {
      CountAndBytes before = used();
      change.run();
      CountAndBytes growth = used().minus(before);
      reserved = reserved.minus(growth);
      return growth;
    }
  }

  public void release(CountAndBytes amount) {
    synchronized (queue) {
      reserved = reserved.minus(amount);
      wakeSenders();
    }
  }

  public void leaveLine(QuotaTicket ticket) {
    synchronized (queue) {
      if (line.containsKey(ticket)) {
        line.remove(ticket);
        line = line.isEmpty() ? Collections.emptyNavigableMap() : line;
      }
      wakeSenders();
    }
  }

  /** Brings a queue that drops its oldest messages back within its limits, if it can. */
  public void trim() {
    boolean over = dropsOldest();
    while (over) {
      synchronized (queue) {
        over = queue.isLive() && limitBelow(used()) != null && dropOldest();
      }
    }
  }

  private CountAndBytes used() {
    return new CountAndBytes(depth, bytes);
  }

  private boolean dropsOldest() {
    return settings.whenFull() == WhenFull.DROP_OLDEST;
  }

  private boolean dropOldest() {
    boolean dropped = queue.dropOldest();
    if (dropped) {
      counters.count(
          MessageEvent.DROPPED, 1, "It was the oldest in a full queue (whenFull=dropOldest).");
    }
    return dropped;
  }

  /** The senders that are ahead in the line have first call on the quota. */
  private @Nullable String limitInTheWay(QuotaTicket ticket, CountAndBytes need) {
    CountAndBytes total = used().plus(reserved).plus(need);
    for (CountAndBytes ahead : line.headMap(ticket).values()) {
      if (limitInTheWay(need, total) != null) {
        break;
      }
      total = total.plus(ahead);
    }
    return limitInTheWay(need, total);
  }

  /** A commit that takes out as much as it puts in is never held up. */
  private @Nullable String limitInTheWay(CountAndBytes need, CountAndBytes total) {
    return limitBelow(
        new CountAndBytes(
            need.count() > 0 ? total.count() : 0, need.bytes() > 0 ? total.bytes() : 0));
  }

  /** Wakes the senders at the front of the line, as far as there is quota for them. */
  private void wakeSenders() {
    if (line.isEmpty()) {
      return;
    }
    CountAndBytes total = used().plus(reserved);
    for (Map.Entry<QuotaTicket, CountAndBytes> waiting : line.entrySet()) {
      total = total.plus(waiting.getValue());
      // A queue that drops its oldest messages may make room at the sender's next attempt.
      if (limitInTheWay(waiting.getValue(), total) != null && !dropsOldest()) {
        return;
      }
      waiting.getKey().wakeUp().run();
    }
  }
}
