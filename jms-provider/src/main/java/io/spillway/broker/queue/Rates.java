package io.spillway.broker.queue;

import io.spillway.admin.Traffic;

/** Turns two counters into rates, from samples taken now and then. Guarded by its owner. */
final class Rates {
  private static final double SECOND_MILLIS = 1000;

  private Sample older;
  private Sample newer;

  private record Sample(long atMillis, long added, long removed) {}

  Rates(long now) {
    older = new Sample(now, 0, 0);
    newer = older;
  }

  void sample(long now, long added, long removed) {
    older = newer;
    newer = new Sample(now, added, removed);
  }

  Traffic read(long now, long added, long removed) {
    double seconds = Math.max(1, (now - older.atMillis()) / SECOND_MILLIS);
    return new Traffic(
        added, removed, (added - older.added()) / seconds, (removed - older.removed()) / seconds);
  }
}
