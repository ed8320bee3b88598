package io.spillway.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told to. */
public final class TestClock implements InstantSource {
  private final AtomicLong millis = new AtomicLong(1_800_000_000_000L);
  private final AtomicLong readings = new AtomicLong();

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  @Override
  public long millis() {
    readings.incrementAndGet();
    return millis.get();
  }

  /** Returns how often it has been read, which a queue does once for each step of its work. */
  public long readings() {
    return readings.get();
  }

  public void advance(Duration duration) {
    millis.addAndGet(duration.toMillis());
  }
}
