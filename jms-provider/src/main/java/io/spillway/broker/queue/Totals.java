package io.spillway.broker.queue;

import io.spillway.admin.Traffic;
import java.util.concurrent.atomic.LongAdder;

/** What has gone in and out of all of a broker's queues, those that have been deleted included. */
public final class Totals {
  final LongAdder added = new LongAdder();
  final LongAdder removed = new LongAdder();
  private final Rates rates; // Guarded by this.

  Totals(long now) {
    rates = new Rates(now);
  }

  public synchronized Traffic traffic(long now) {
    return rates.read(now, added.sum(), removed.sum());
  }

  public synchronized void sample(long now) {
    rates.sample(now, added.sum(), removed.sum());
  }
}
