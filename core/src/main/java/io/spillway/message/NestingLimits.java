package io.spillway.message;

import java.util.function.Function;

/**
 * Holds one outermost map or list to its limits while it is measured or checked. The count also
 * ends the walk of a small graph that unfolds into a vast tree, such as lists that hold the next
 * one twice.
 */
final class NestingLimits {
  private final Function<String, RuntimeException> refusal;
  private int values;

  NestingLimits(Function<String, RuntimeException> refusal) {
    this.refusal = refusal;
  }

  void checkDepth(int depth) {
    if (depth > NestedValue.MAX_DEPTH) {
      throw refusal.apply(
          "maps and lists are nested more than " + NestedValue.MAX_DEPTH + " levels deep");
    }
  }

  void countValue() {
    if (++values > NestedValue.MAX_VALUES) {
      throw refusal.apply("a map or list holds more than " + NestedValue.MAX_VALUES + " values");
    }
  }
}
