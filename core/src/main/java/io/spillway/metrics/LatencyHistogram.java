package io.spillway.metrics;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts operations by how long each took. Safe for several threads, and takes no lock. */
public final class LatencyHistogram {
  private static final long[] LIMITS_NANOS =
      LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 10_000, 100_000)
          .map(tenthsOfMillis -> tenthsOfMillis * TimeUnit.MICROSECONDS.toNanos(100))
          .toArray();

  private final LongAdder[] counts =
      Stream.generate(LongAdder::new).limit(LIMITS_NANOS.length + 1L).toArray(LongAdder[]::new);
  private final LongAdder totalNanos = new LongAdder();

  public void record(long nanos) {
    int bucket = 0;
    while (bucket < LIMITS_NANOS.length && nanos > LIMITS_NANOS[bucket]) {
      bucket++;
    }
    counts[bucket].increment();
    totalNanos.add(nanos);
  }

  /** Returns the longest time of each bucket but the last, which has no limit. */
  public List<Duration> limits() {
    return LongStream.of(LIMITS_NANOS).mapToObj(Duration::ofNanos).toList();
  }

  /** Returns for each bucket the operations that did not fit an earlier one. */
  public List<Long> counts() {
    return Stream.of(counts).map(LongAdder::sum).toList();
  }

  public Duration total() {
    return Duration.ofNanos(totalNanos.sum());
  }
}
