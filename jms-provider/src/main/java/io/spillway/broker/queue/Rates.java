package io.spillway.broker.queue;

import io.spillway.admin.Traffic;

/** Turns two counters into rates, from samples taken now and then. Guarded by its owner. */
final class Rates {
  private static final double SECOND_MILLIS = 1000;

  // Two samples, as plain fields since every queue has them.
  private long olderMillis;
  private long olderAdded;
  private long olderRemoved;
  private long newerMillis;
  private long newerAdded;
  private long newerRemoved;

  Rates(long now) {
    olderMillis = now;
    newerMillis = now;
  }

  void sample(long now, long added, long removed) {
    olderMillis = newerMillis;
    olderAdded = newerAdded;
    olderRemoved = newerRemoved;
    newerMillis = now;
    newerAdded = added;
    newerRemoved = removed;
  }

  Traffic read(long now, long added, long removed) {
    double seconds = Math.max(1, (now - olderMillis) / SECOND_MILLIS);
    return new Traffic(
        added, removed, (added - olderAdded) / seconds, (removed - olderRemoved) / seconds);
  }
}
