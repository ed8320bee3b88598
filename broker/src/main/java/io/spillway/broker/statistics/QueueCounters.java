package io.spillway.broker.statistics;

import io.spillway.admin.Counters;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.message.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * Counts one queue's traffic and events since the broker started, and adds them to the {@link
 * BrokerTotals} unless the queue is one of the broker's own. The queue's monitor guards the traffic
 * counts.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would take several times the heap.
public final class QueueCounters extends RateSampler {
  private final QueueIdentity identity;
  private final BrokerTotals totals;
  private long added;
  private long removed;

  /** Guarded by this, which is the last lock. Null until there is an event, as in most queues. */
  private long @Nullable [] events;

  public QueueCounters(QueueIdentity identity, BrokerTotals totals, long now) {
    super(now);
    this.identity = identity;
    this.totals = totals;
  }

  public void countAdded(long messages) {
    added += messages;
    if (identity.description() != null) {
      totals.countAdded(messages);
    }
  }

  public void countRemoved(long messages) {
    removed += messages;
    if (identity.description() != null) {
      totals.countRemoved(messages);
    }
  }

  @Override
  long added() {
    return added;
  }

  @Override
  long removed() {
    return removed;
  }

  /** Counts an event, with a sentence for the log. It may be called under any lock. */
  public void count(MessageEvent event, long messages, String reason) {
    if (messages > 0 && identity.description() != null) {
      synchronized (this) {
        events = events != null ? events : new long[MessageEvent.ALL.size()];
        events[event.ordinal()] += messages;
      }
      totals.count(event, messages, identity, reason);
    }
  }

  /** As {@link #count}, for a message that has expired or become a dead letter. */
  public void countFailure(MessageEvent event, EncodedMessage message, String reason) {
    count(event, 1, reason);
    FailureObserver watcher = totals.watcher();
    QueueDescription description = identity.description();
    if (watcher != null && description != null) {
      watcher.failed(description, event, message);
    }
  }

  /** Counts a message that has expired and is not kept; null for one that was not read. */
  public void countDiscarded(@Nullable EncodedMessage message) {
    String reason = "Its time to live ran out, and it was discarded.";
    if (message == null) {
      count(MessageEvent.EXPIRED, 1, reason);
    } else {
      countFailure(MessageEvent.EXPIRED, message, reason);
    }
  }

  /** Tells whether a message that expires should be read, for {@link #countFailure}. */
  public boolean isWatched() {
    return identity.description() != null && totals.watcher() != null;
  }

  public synchronized Counters events() {
    long[] counts = events;
    return MessageEvent.countersOf(event -> counts == null ? 0 : counts[event.ordinal()]);
  }
}
