package io.spillway.broker.audit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Limits lines with token buckets. After a burst, one source gets a line every ten seconds, and all
 * together one a second. Guarded by its monitor.
 */
final class AuditBudget {
  private static final long SOURCE_PERIOD_NANOS = SECONDS.toNanos(10);
  private static final long TOTAL_PERIOD_NANOS = SECONDS.toNanos(1);
  private static final int BURSTS_IN_TOTAL = 10;
  private static final int MAX_SOURCES = 1024;

  private final long burst;

  /** The least recently used first. */
  private final Map<Object, Bucket> bySource = new LinkedHashMap<>(16, 0.75f, true);

  private @Nullable Bucket total;

  AuditBudget(long burst) {
    this.burst = burst;
  }

  /** Tells whether a source may have a line now, and if so charges for it. */
  synchronized boolean admit(Object source, long nowNanos) {
    if (total == null) {
      total = new Bucket(burst * BURSTS_IN_TOTAL, TOTAL_PERIOD_NANOS, nowNanos);
    }
    Bucket own =
        bySource.computeIfAbsent(source, it -> new Bucket(burst, SOURCE_PERIOD_NANOS, nowNanos));
    if (bySource.size() > MAX_SOURCES) {
      bySource.remove(bySource.keySet().iterator().next());
    }
    return own.take(nowNanos) && total.take(nowNanos);
  }

  private static final class Bucket {
    private final long capacity;
    private final long periodNanos;
    private long tokens;
    private long filledAtNanos;

    Bucket(long capacity, long periodNanos, long nowNanos) {
      this.capacity = capacity;
      this.periodNanos = periodNanos;
      this.tokens = capacity;
      this.filledAtNanos = nowNanos;
    }

    boolean take(long nowNanos) {
      long earned = (nowNanos - filledAtNanos) / periodNanos;
      filledAtNanos += earned * periodNanos;
      tokens = Math.min(capacity, tokens + earned);
      if (tokens <= 0) {
        return false;
      }
      tokens--;
      return true;
    }
  }
}
