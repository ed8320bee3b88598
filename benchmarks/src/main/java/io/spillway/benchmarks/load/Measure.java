package io.spillway.benchmarks.load;

/** A kind of figure. */
public enum Measure {
  RATE("messages/s", Better.HIGHER),
  FILL_RATE("fill, messages/s", Better.HIGHER),
  FULL_HEAP("heap when full, MB", Better.LOWER),
  RESTART("restart, ms", Better.LOWER),
  DRAIN_RATE("drain, messages/s", Better.HIGHER),
  LONGEST_SEND("longest send to another queue, ms", Better.LOWER),
  OFFERED_RATE("offered, messages/s", Better.NEITHER),
  P50("p50, µs", Better.LOWER),
  P99("p99, µs", Better.LOWER),
  P999("p99.9, µs", Better.LOWER),
  STORE_RATE("stored, MB/s", Better.HIGHER),
  READ_RATE("read, MB/s", Better.HIGHER),
  P99_SENDING("p99 while it is sent, µs", Better.LOWER),
  P99_RECEIVING("p99 while it is received, µs", Better.LOWER),
  START_UP("first message, ms", Better.LOWER),
  IDLE_CPU("% of a core", Better.LOWER);

  /** Which way a figure wins. */
  public enum Better {
    HIGHER,
    LOWER,
    NEITHER
  }

  private final String label;
  private final Better better;

  Measure(String label, Better better) {
    this.label = label;
    this.better = better;
  }

  public String label() {
    return label;
  }

  public Better better() {
    return better;
  }
}
