package io.spillway.benchmarks.load;

/** Time since a moment. */
record Stopwatch(long startNanos) {
  static Stopwatch start() {
    return new Stopwatch(System.nanoTime());
  }

  long nanos() {
    return System.nanoTime() - startNanos;
  }

  double millis() {
    return nanos() / 1e6;
  }

  double perSecond(long count) {
    return count * 1e9 / nanos();
  }
}
