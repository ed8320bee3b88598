package io.spillway.broker.transaction;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A tally of what one unit of work has sent and holds, by queue. The unit writes it under its
 * monitor. An operator reads it with no lock, since a stuck commit holds that monitor just when the
 * question is asked, and may so see figures that are one message apart.
 */
public final class TransactionStats {
  private final Count all = new Count(0);
  private final Map<Long, Count> byQueue = new ConcurrentHashMap<>(2);
  private final AtomicLong sinceMillis = new AtomicLong();

  /** The queue last used stays even at zero, so that a steady consumer allocates nothing. */
  private @Nullable Count last;

  /** So many messages sent, and so many received. */
  public static final class Count {
    private final long queueId;
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong received = new AtomicLong();

    private Count(long queueId) {
      this.queueId = queueId;
    }

    public long queueId() {
      return queueId;
    }

    public long sent() {
      return sent.get();
    }

    public long received() {
      return received.get();
    }

    public boolean isEmpty() {
      return sent() == 0 && received() == 0;
    }

    private void clear() {
      sent.lazySet(0);
      received.lazySet(0);
    }
  }

  public Count total() {
    return all;
  }

  /** Returns a count for each queue. Sends to topics are only in the total. */
  public Collection<Count> byQueue() {
    return byQueue.values();
  }

  /** Returns when the oldest of its work was done. */
  public long sinceMillis() {
    return sinceMillis.get();
  }

  public boolean isEmpty() {
    return all.isEmpty();
  }

  /** Counts sends. The time matters only if it is empty. */
  void sent(long messages, long now) {
    begin(now);
    add(all.sent, messages);
  }

  void sentTo(long queueId, long messages) {
    add(countOf(queueId).sent, messages);
  }

  /** Counts receipts, or with a negative number their end. */
  void received(long queueId, long messages, long now) {
    begin(now);
    add(all.received, messages);
    add(countOf(queueId).received, messages);
  }

  void setSince(long millis) {
    sinceMillis.lazySet(millis);
  }

  void clear() {
    all.clear();
    if (byQueue.size() > 1) {
      byQueue.clear();
      last = null;
    } else if (last != null) {
      last.clear();
    }
  }

  private void begin(long now) {
    if (all.isEmpty()) {
      sinceMillis.lazySet(now);
    }
  }

  private Count countOf(long queueId) {
    Count count = last;
    if (count == null || count.queueId != queueId) {
      if (count != null && count.isEmpty()) {
        byQueue.remove(count.queueId);
      }
      count = byQueue.computeIfAbsent(queueId, Count::new);
      last = count;
    }
    return count;
  }

  /** There is one writer, so this needs no atomic instruction. */
  private static void add(AtomicLong counter, long amount) {
    counter.lazySet(counter.getPlain() + amount);
  }
}
