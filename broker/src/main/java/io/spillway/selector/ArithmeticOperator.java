package io.spillway.selector;

import org.jspecify.annotations.Nullable;

/** The five operations, with Java's promotion, overflow and rounding. */
enum ArithmeticOperator {
  PLUS,
  MINUS,
  TIMES,
  DIVIDE,
  REMAINDER;

  static ArithmeticOperator of(String symbol) {
    return switch (symbol) {
      case "+" -> PLUS;
      case "-" -> MINUS;
      case "*" -> TIMES;
      case "/" -> DIVIDE;
      case "%" -> REMAINDER;
      default -> throw new IllegalArgumentException(symbol);
    };
  }

  /** The result, or null for "unknown" where Java would throw: a whole number divided by zero. */
  @Nullable Number apply(Number left, Number right) {
    NumericType type = NumericType.promote(left, right);
    boolean whole = type == NumericType.INT || type == NumericType.LONG;
    if ((this == DIVIDE || this == REMAINDER) && whole && right.longValue() == 0) {
      return null;
    }
    // Computing in the wider type and narrowing gives the very result of the narrower type.
    return switch (type) {
      case INT -> Integer.valueOf((int) onLongs(left.intValue(), right.intValue()));
      case LONG -> Long.valueOf(onLongs(left.longValue(), right.longValue()));
      case FLOAT -> Float.valueOf((float) onDoubles(left.floatValue(), right.floatValue()));
      case DOUBLE -> Double.valueOf(onDoubles(left.doubleValue(), right.doubleValue()));
    };
  }

  private long onLongs(long left, long right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
      case REMAINDER -> left % right;
    };
  }

  private double onDoubles(double left, double right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
      case REMAINDER -> left % right;
    };
  }
}
