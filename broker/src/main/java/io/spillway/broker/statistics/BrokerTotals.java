package io.spillway.broker.statistics;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.Counters;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What has gone in and out of all of a broker's queues, those that have been deleted included. */
public final class BrokerTotals extends RateSampler {
  private final LongAdder added = new LongAdder();
  private final LongAdder removed = new LongAdder();

  private final Map<MessageEvent, EventLog> events = new EnumMap<>(MessageEvent.class);
  private volatile @Nullable FailureObserver observer;

  public BrokerTotals(long now) {
    super(now);
    MessageEvent.ALL.forEach(event -> events.put(event, new EventLog(event)));
  }

  /**
   * Counts messages for the broker alone. Where there is a queue, use {@link QueueCounters#count}.
   *
   * @param place what the log names as where it happened
   */
  public void count(MessageEvent event, long messages, Object place, String reason) {
    if (messages > 0) {
      logOf(event).count(messages, place, reason);
    }
  }

  public void setObserver(FailureObserver value) {
    observer = value;
  }

  /** Returns who wants to hear of failed messages just now; null if nobody does. */
  @Nullable FailureObserver watcher() {
    FailureObserver current = observer;
    return current != null && current.isWatching() ? current : null;
  }

  void countAdded(long messages) {
    added.add(messages);
  }

  void countRemoved(long messages) {
    removed.add(messages);
  }

  public Counters counters() {
    return MessageEvent.countersOf(event -> logOf(event).total());
  }

  private EventLog logOf(MessageEvent event) {
    return requireNonNull(events.get(event));
  }

  /** Writes the log lines that are due. Call it with no lock held. */
  public void logEvents(long now) {
    events.values().forEach(log -> log.logIfDue(now));
  }

  /** Writes all that is not in the log yet, for a broker that is closing. */
  public void logRemainingEvents() {
    events.values().forEach(EventLog::log);
  }

  @Override
  long added() {
    return added.sum();
  }

  @Override
  long removed() {
    return removed.sum();
  }
}
