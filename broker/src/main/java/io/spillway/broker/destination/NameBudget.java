package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Units;
import io.spillway.selector.Selector;

/**
 * Bounds the heap that long names and subscriptions' selectors take. Short ones are free, since
 * {@code maxDestinations} bounds those. Guarded by {@link Destinations}.
 */
final class NameBudget {
  private static final long MIN_LIMIT_BYTES = 4 << 20;
  private static final long FREE_BYTES = 1024;

  /** A name is held as text, in a stored definition and in a JMX name. */
  private static final int BYTES_PER_NAME_CHAR = 8;

  /** A wildcard is held as an object for every few characters. */
  private static final int BYTES_PER_WILDCARD_CHAR = 20;

  private final long limitBytes;
  private long usedBytes;

  NameBudget(long memoryLimit) {
    limitBytes = Math.max(MIN_LIMIT_BYTES, memoryLimit / 4);
  }

  /** Fails if there is no room for one more destination or subscription like this. */
  void check(String label, QueueDescription description) {
    long cost = costOf(description);
    if (cost > 0 && usedBytes + cost > limitBytes) {
      throw BrokerErrors.noRoom(
          "%s cannot be created: long names and selectors would take over %s of heap (a quarter of memoryLimit, or 4MB if that is more). Use a shorter one, or delete some."
              .formatted(label, Units.formatSize(limitBytes)));
    }
  }

  void charge(QueueDescription description) {
    usedBytes += costOf(description);
  }

  void release(QueueDescription description) {
    usedBytes -= costOf(description);
  }

  private static long costOf(QueueDescription it) {
    long names = (long) it.name().length() + it.subscription().length() + it.clientId().length();
    long compiled = Selector.heapBytes(it.selector());
    if (it.kind() != QueueInfo.Kind.QUEUE && DestinationPattern.isWildcard(it.name())) {
      compiled += (long) it.name().length() * BYTES_PER_WILDCARD_CHAR;
    }
    return Math.max(0, names * BYTES_PER_NAME_CHAR + compiled - FREE_BYTES);
  }
}
