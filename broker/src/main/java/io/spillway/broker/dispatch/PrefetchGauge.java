package io.spillway.broker.dispatch;

import java.util.function.LongSupplier;

/**
 * Shows operators how many messages one consumer has been sent ahead of its application, over all
 * of its queues. It is read with no lock.
 */
public final class PrefetchGauge {
  private volatile LongSupplier messages = () -> 0;

  /** Sets where the count comes from. That must not wait. */
  public void watch(LongSupplier count) {
    messages = count;
  }

  public long messages() {
    return messages.getAsLong();
  }
}
