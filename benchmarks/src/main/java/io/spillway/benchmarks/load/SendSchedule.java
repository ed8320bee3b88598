package io.spillway.benchmarks.load;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * When each message is due at a fixed rate, and how long after that it arrived. A send that stalls
 * makes the next ones late, and that wait counts, so there is no coordinated omission.
 *
 * <p>Arrivals are recorded by one thread.
 */
final class SendSchedule {
  private static final int SIGNIFICANT_DIGITS = 3;

  private final double intervalNanos;
  private final long firstCounted;
  private final long messages;
  private final Histogram delays = new Histogram(SIGNIFICANT_DIGITS);

  SendSchedule(double perSecond, Duration warmUp, Duration counted) {
    this.intervalNanos = 1e9 / perSecond;
    this.firstCounted = (long) Math.ceil(warmUp.toNanos() / intervalNanos);
    this.messages = firstCounted + (long) Math.ceil(counted.toNanos() / intervalNanos);
  }

  long messages() {
    return messages;
  }

  long dueNanos(long number) {
    return (long) (number * intervalNanos);
  }

  void arrived(long number, long atNanos) {
    if (number >= firstCounted) {
      delays.recordValue(atNanos - dueNanos(number));
    }
  }

  double microsAt(double percentile) {
    return delays.getValueAtPercentile(percentile) / 1e3;
  }
}
