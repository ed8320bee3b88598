package io.spillway.selector;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes random selectors, each with its meaning written straight from the specification. */
final class RandomSelectors {
  /** A selector's text, and its value for given properties. Null is "unknown". */
  record Sample(String text, Function<Map<String, Object>, Object> meaning) {
    Object on(Map<String, Object> properties) {
      return meaning.apply(properties);
    }
  }

  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final List<String> STRINGS = List.of("", "x", "y", "5", "it's");

  /** Dense in the places where promotion rounds or overflows. */
  private static final List<Object> NUMBERS =
      List.of(
          0,
          5,
          -1,
          (byte) 5,
          (short) -1,
          5L,
          5f,
          5.0,
          -0.0,
          0.1f,
          0.1,
          0.5f,
          0.5,
          16_777_216,
          16_777_217,
          16_777_217L,
          0x1p24f,
          16_777_217.0,
          1L << 53,
          (1L << 53) + 1,
          0x1p53,
          0x1p53f,
          Integer.MAX_VALUE,
          Integer.MIN_VALUE,
          Long.MAX_VALUE,
          Long.MIN_VALUE,
          0x1p63,
          0x1p63f);

  private final Random random;

  RandomSelectors(long seed) {
    this.random = new Random(seed);
  }

  Map<String, Object> properties() {
    Map<String, Object> properties = new HashMap<>();
    for (String name : NAMES) {
      if (random.nextInt(6) > 0) {
        properties.put(name, random.nextInt(30) == 0 ? Double.NaN : value());
      }
    }
    return properties;
  }

  Sample condition(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 14)) {
      case 0, 1 -> compare(identifier(), pick(List.of("=", "=", "=", "<>")), literal(value()));
      case 2 -> compare(number(2), pick(List.of("=", "<>", "<", "<=", ">", ">=")), number(2));
      case 3 -> between(number(1), number(1), number(1));
      case 4 -> in(identifier(), List.of(pick(STRINGS), pick(STRINGS)), random.nextBoolean());
      case 5 -> isNull(identifier());
      case 6 -> identifier();
      case 7 -> not(condition(depth - 1));
      case 8, 9, 10 -> and(condition(depth - 1), condition(depth - 1));
      default -> or(condition(depth - 1), condition(depth - 1));
    };
  }

  private Sample number(int depth) {
    return switch (random.nextInt(depth == 0 ? 2 : 4)) {
      case 0 -> identifier();
      case 1 -> literal(pick(NUMBERS));
      default -> calculate(number(depth - 1), "+-*/".charAt(random.nextInt(4)), number(depth - 1));
    };
  }

  private Sample identifier() {
    String name = pick(NAMES);
    return new Sample(name, properties -> properties.get(name));
  }

  private Object value() {
    return switch (random.nextInt(6)) {
      case 0 -> random.nextBoolean();
      case 1, 2 -> pick(STRINGS);
      default -> pick(NUMBERS);
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Sample literal(Object value) {
    String suffix = value instanceof Long ? "L" : value instanceof Float ? "f" : "";
    String text = value instanceof String s ? "'" + s.replace("'", "''") + "'" : value + suffix;
    return new Sample(text, properties -> value);
  }

  private static Sample isNull(Sample name) {
    return new Sample(name.text + " IS NULL", p -> name.on(p) == null);
  }

  private static Sample in(Sample name, List<String> two, boolean negated) {
    Sample first = literal(two.get(0));
    Sample second = literal(two.get(1));
    Sample meaning =
        negated
            ? and(compare(name, "<>", first), compare(name, "<>", second))
            : or(compare(name, "=", first), compare(name, "=", second));
    String list = " IN (" + first.text + ", " + second.text + ")";
    return new Sample(name.text + (negated ? " NOT" : "") + list, meaning.meaning);
  }

  private Sample between(Sample value, Sample low, Sample high) {
    String range = " BETWEEN " + low.text + " AND " + high.text;
    return random.nextBoolean()
        ? new Sample(
            value.text + range, and(compare(value, ">=", low), compare(value, "<=", high)).meaning)
        : new Sample(
            value.text + " NOT" + range,
            or(compare(value, "<", low), compare(value, ">", high)).meaning);
  }

  private static Sample not(Sample operand) {
    return new Sample("NOT " + operand.text, p -> operand.on(p) instanceof Boolean b ? !b : null);
  }

  private static Sample and(Sample left, Sample right) {
    return new Sample(
        "(" + left.text + " AND " + right.text + ")",
        p -> {
          if (Stream.of(left.on(p), right.on(p)).anyMatch(Boolean.FALSE::equals)) {
            return false;
          }
          return Stream.of(left.on(p), right.on(p)).allMatch(Boolean.TRUE::equals) ? true : null;
        });
  }

  private static Sample or(Sample left, Sample right) {
    return new Sample(
        "(" + left.text + " OR " + right.text + ")", not(and(not(left), not(right))).meaning);
  }

  private static Sample compare(Sample left, String operator, Sample right) {
    return new Sample(
        left.text + " " + operator + " " + right.text,
        p ->
            left.on(p) == null || right.on(p) == null
                ? null
                : compare(left.on(p), operator, right.on(p)));
  }

  private static boolean compare(Object left, String operator, Object right) {
    if (!(left instanceof Number x && right instanceof Number y)) {
      return left.getClass() == right.getClass()
          && operator.equals(left.equals(right) ? "=" : "<>");
    }
    if (either(Double.class, x, y)) {
      return holds(
          operator,
          x.doubleValue() < y.doubleValue(),
          x.doubleValue() == y.doubleValue(),
          x.doubleValue() > y.doubleValue());
    }
    if (either(Float.class, x, y)) {
      return holds(
          operator,
          x.floatValue() < y.floatValue(),
          x.floatValue() == y.floatValue(),
          x.floatValue() > y.floatValue());
    }
    return holds(
        operator,
        x.longValue() < y.longValue(),
        x.longValue() == y.longValue(),
        x.longValue() > y.longValue());
  }

  private static boolean holds(String operator, boolean less, boolean equal, boolean greater) {
    return operator.equals("<>")
        ? !equal
        : (less && operator.contains("<"))
            || (equal && operator.contains("="))
            || (greater && operator.contains(">"));
  }

  private static Sample calculate(Sample left, char operator, Sample right) {
    return new Sample(
        "(" + left.text + " " + operator + " " + right.text + ")",
        p ->
            left.on(p) instanceof Number x && right.on(p) instanceof Number y
                ? calculate(x, operator, y)
                : null);
  }

  private static Object calculate(Number left, char operator, Number right) {
    int which = "+-*/".indexOf(operator);
    if (either(Double.class, left, right)) {
      double x = left.doubleValue();
      double y = right.doubleValue();
      return new double[] {x + y, x - y, x * y, x / y}[which];
    }
    if (either(Float.class, left, right)) {
      float x = left.floatValue();
      float y = right.floatValue();
      return new float[] {x + y, x - y, x * y, x / y}[which];
    }
    if (operator == '/' && right.longValue() == 0) {
      return null;
    }
    if (either(Long.class, left, right)) {
      long x = left.longValue();
      long y = right.longValue();
      return operator == '/' ? x / y : new long[] {x + y, x - y, x * y}[which];
    }
    int x = left.intValue();
    int y = right.intValue();
    return operator == '/' ? x / y : new int[] {x + y, x - y, x * y}[which];
  }

  private static boolean either(Class<?> type, Number left, Number right) {
    return type.isInstance(left) || type.isInstance(right);
  }
}
