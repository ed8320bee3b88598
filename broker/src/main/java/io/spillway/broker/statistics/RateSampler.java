package io.spillway.broker.statistics;

import io.spillway.admin.Traffic;

/** Turns the counts of added and removed messages into rates, from periodic samples. */
abstract class RateSampler {
  private static final double SECOND_MILLIS = 1000;

  // Two samples. Every queue has them, so only the low 32 bits of each figure are kept. The
  // differences over ten seconds are far smaller than that, and so come out right.
  private int olderMillis;
  private int olderAdded;
  private int olderRemoved;
  private int newerMillis;
  private int newerAdded;
  private int newerRemoved;

  RateSampler(long now) {
    olderMillis = (int) now;
    newerMillis = (int) now;
  }

  abstract long added();

  abstract long removed();

  public synchronized void sample(long now) {
    olderMillis = newerMillis;
    olderAdded = newerAdded;
    olderRemoved = newerRemoved;
    newerMillis = (int) now;
    newerAdded = (int) added();
    newerRemoved = (int) removed();
  }

  public synchronized Traffic traffic(long now) {
    long added = added();
    long removed = removed();
    double seconds = Math.max(1, since(olderMillis, now) / SECOND_MILLIS);
    return new Traffic(
        added, removed, since(olderAdded, added) / seconds, since(olderRemoved, removed) / seconds);
  }

  private static int since(int sampled, long current) {
    return (int) current - sampled;
  }
}
