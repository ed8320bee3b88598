package io.spillway.benchmarks.report;

import java.util.List;
import java.util.Locale;

/** One provider's figures for one measure, a figure for each round. There is at least one. */
record Sample(List<Double> sorted) {
  Sample {
    sorted = sorted.stream().sorted().toList();
  }

  double median() {
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  double lowest() {
    return sorted.get(0);
  }

  double highest() {
    return sorted.get(sorted.size() - 1);
  }

  static String format(double figure) {
    return String.format(Locale.ROOT, figure < 10 ? "%.2f" : "%,.0f", figure);
  }
}
