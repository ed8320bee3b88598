package io.spillway.broker.queue;

import io.spillway.admin.Traffic;

/** Turns two counters into rates, from samples taken now and then. Guarded by its owner. */
final class Rates {
  private static final double SECOND_MILLIS = 1000;

  // Two samples. Every queue has them, so only the low 32 bits of each figure are kept. The
  // differences over ten seconds are far smaller than that, and so come out right.
  private int olderMillis;
  private int olderAdded;
  private int olderRemoved;
  private int newerMillis;
  private int newerAdded;
  private int newerRemoved;

  Rates(long now) {
    olderMillis = (int) now;
    newerMillis = (int) now;
  }

  void sample(long now, long added, long removed) {
    olderMillis = newerMillis;
    olderAdded = newerAdded;
    olderRemoved = newerRemoved;
    newerMillis = (int) now;
    newerAdded = (int) added;
    newerRemoved = (int) removed;
  }

  Traffic read(long now, long added, long removed) {
    double seconds = Math.max(1, since(olderMillis, now) / SECOND_MILLIS);
    return new Traffic(
        added, removed, since(olderAdded, added) / seconds, since(olderRemoved, removed) / seconds);
  }

  private static int since(int sampled, long current) {
    return (int) current - sampled;
  }
}
