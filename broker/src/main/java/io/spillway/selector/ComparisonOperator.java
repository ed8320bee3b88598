package io.spillway.selector;

import io.spillway.message.NestedValue;

/**
 * The six comparisons. Each is false of unlike types and of maps and lists, and only numbers have
 * an order.
 */
enum ComparisonOperator {
  EQUAL,
  NOT_EQUAL,
  LESS,
  AT_MOST,
  GREATER,
  AT_LEAST;

  static ComparisonOperator of(String symbol) {
    return switch (symbol) {
      case "=" -> EQUAL;
      case "<>" -> NOT_EQUAL;
      case "<" -> LESS;
      case "<=" -> AT_MOST;
      case ">" -> GREATER;
      case ">=" -> AT_LEAST;
      default -> throw new IllegalArgumentException(symbol);
    };
  }

  boolean ordersNumbers() {
    return this != EQUAL && this != NOT_EQUAL;
  }

  boolean test(Object left, Object right) {
    if (left instanceof Number one && right instanceof Number other) {
      return switch (NumericType.promote(one, other)) {
        case INT, LONG -> onDoubles(Long.compare(one.longValue(), other.longValue()), 0);
        case FLOAT -> onDoubles(one.floatValue(), other.floatValue());
        case DOUBLE -> onDoubles(one.doubleValue(), other.doubleValue());
      };
    }
    return !ordersNumbers()
        && !(left instanceof NestedValue)
        && left.getClass() == right.getClass()
        && left.equals(right) == (this == EQUAL);
  }

  private boolean onDoubles(double left, double right) {
    return switch (this) {
      case EQUAL -> left == right;
      case NOT_EQUAL -> left != right;
      case LESS -> left < right;
      case AT_MOST -> left <= right;
      case GREATER -> left > right;
      case AT_LEAST -> left >= right;
    };
  }
}
