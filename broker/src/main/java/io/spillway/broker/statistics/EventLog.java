package io.spillway.broker.statistics;

import io.spillway.config.Printable;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts one kind of {@link MessageEvent} over all queues, and sums it up in the log at most once a
 * minute. Counting takes no lock and writes nothing, so it can be done under a queue's monitor.
 */
final class EventLog {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.messages");
  private static final long QUIET_MILLIS = 60_000;

  private final MessageEvent event;
  private final LongAdder total = new LongAdder();

  /** The first case that is not in the log yet. */
  private volatile @Nullable String example;

  private long logged; // Guarded by this.
  private long loggedAtMillis; // Guarded by this.

  EventLog(MessageEvent event) {
    this.event = event;
  }

  void count(long messages, Object place, String reason) {
    total.add(messages);
    if (example == null) {
      String where = place.toString();
      example = reason.startsWith(where) ? reason : where + ": " + reason;
    }
  }

  long total() {
    return total.sum();
  }

  synchronized void logIfDue(long now) {
    if ((logged == 0 || Math.abs(now - loggedAtMillis) >= QUIET_MILLIS) && log()) {
      loggedAtMillis = now;
    }
  }

  /** Logs what has been counted since the last line, and tells whether there was anything. */
  synchronized boolean log() {
    String first = example;
    if (first == null) {
      return false;
    }
    example = null;
    long sum = total.sum();
    if (sum == logged) {
      return false; // Its count was in time for the last line, and its example was not.
    }
    String line =
        "%s messages: %d more, %d since the start. The first of these: %s"
            .formatted(event.adjective(), sum - logged, sum, Printable.escape(first));
    logged = sum;
    // A retry is routine. The others mean that a message has not reached its consumer.
    if (event == MessageEvent.REDELIVERED) {
      LOG.info(line);
    } else {
      LOG.warn(line);
    }
    return true;
  }
}
