package io.spillway.selector;

/** The types in which Java computes and compares. */
enum NumericType {
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  /** Java's binary numeric promotion. */
  static NumericType promote(Number one, Number other) {
    if (one instanceof Double || other instanceof Double) {
      return DOUBLE;
    }
    if (one instanceof Float || other instanceof Float) {
      return FLOAT;
    }
    return (one instanceof Long || other instanceof Long) ? LONG : INT;
  }
}
