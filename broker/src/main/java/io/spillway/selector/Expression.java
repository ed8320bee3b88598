package io.spillway.selector;

import io.spillway.message.EncodedMessage;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node of a compiled selector. Nothing changes one once the parser has returned. */
sealed interface Expression {
  /**
   * A {@link Boolean}, a {@link String}, a {@link Number}, a nested value, or null for SQL's
   * "unknown".
   */
  @Nullable Object evaluate(EncodedMessage message, int deliveryCount);

  default Type type() {
    return Type.BOOLEAN;
  }

  /** What is known of a value without a message. */
  enum Type {
    BOOLEAN("a condition"),
    NUMBER("a number"),
    STRING("a string"),
    ANY("an identifier");

    private final String inWords;

    Type(String inWords) {
      this.inWords = inWords;
    }

    String inWords() {
      return inWords;
    }
  }

  record Literal(Object value) implements Expression {
    @Override
    public Object evaluate(EncodedMessage message, int deliveryCount) {
      return value;
    }

    @Override
    public Type type() {
      if (value instanceof Number) {
        return Type.NUMBER;
      }
      return value instanceof String ? Type.STRING : Type.BOOLEAN;
    }
  }

  record Reference(Identifier identifier) implements Expression {
    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      return identifier.valueIn(message, deliveryCount);
    }

    @Override
    public Type type() {
      return Type.ANY;
    }
  }

  /** Operations of one precedence, from left to right. Unknown unless all operands are numbers. */
  record Arithmetic(Expression first, List<Step> steps) implements Expression {
    record Step(ArithmeticOperator operator, Expression operand) {}

    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      Object result = first.evaluate(message, deliveryCount);
      for (Step step : steps) {
        if (!(result instanceof Number left
            && step.operand.evaluate(message, deliveryCount) instanceof Number right)) {
          return null;
        }
        result = step.operator.apply(left, right);
      }
      return result;
    }

    @Override
    public Type type() {
      return Type.NUMBER;
    }
  }

  /** A comparison. With {@code convertsStrings}, a string is read as the type of the other side. */
  record Comparison(
      Expression left, ComparisonOperator operator, Expression right, boolean convertsStrings)
      implements Expression {
    record WithLiteral(Identifier identifier, Object literal) {}

    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      Object one = left.evaluate(message, deliveryCount);
      Object other = right.evaluate(message, deliveryCount);
      if (one == null || other == null) {
        return null;
      }
      return convertsStrings
          ? operator.test(readAs(other, one), readAs(one, other))
          : operator.test(one, other);
    }

    /** The two sides, if this is {@code identifier = literal} either way round. */
    @Nullable WithLiteral asEquality() {
      // No index can serve a converting comparison, since '4' then equals 4.
      if (operator != ComparisonOperator.EQUAL || convertsStrings) {
        return null;
      }
      if (left instanceof Reference reference && right instanceof Literal literal) {
        return new WithLiteral(reference.identifier, literal.value);
      }
      if (right instanceof Reference reference && left instanceof Literal literal) {
        return new WithLiteral(reference.identifier, literal.value);
      }
      return null;
    }

    private static Object readAs(Object model, Object value) {
      if (!(value instanceof String text) || model instanceof String) {
        return value;
      }
      if (model instanceof Boolean) {
        return Boolean.valueOf(text);
      }
      try {
        if (model instanceof Float) {
          return Float.valueOf(text);
        }
        if (model instanceof Double) {
          return Double.valueOf(text);
        }
        return Long.valueOf(text);
      } catch (NumberFormatException notANumber) {
        return text;
      }
    }
  }

  /** Like any comparison of unlike types, false of a value that is no string, negated or not. */
  record In(Identifier identifier, Set<String> strings, boolean negated) implements Expression {
    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      Object value = identifier.valueIn(message, deliveryCount);
      if (value == null) {
        return null;
      }
      return value instanceof String string && strings.contains(string) != negated;
    }
  }

  /** False of a value that is no string, negated or not. */
  record Like(Identifier identifier, LikePattern pattern, boolean negated) implements Expression {
    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      Object value = identifier.valueIn(message, deliveryCount);
      if (value == null) {
        return null;
      }
      return value instanceof String string && pattern.matches(string) != negated;
    }
  }

  record IsNull(Identifier identifier) implements Expression {
    @Override
    public Object evaluate(EncodedMessage message, int deliveryCount) {
      return identifier.valueIn(message, deliveryCount) == null;
    }
  }

  record Not(Expression operand) implements Expression {
    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      return operand.evaluate(message, deliveryCount) instanceof Boolean truth ? !truth : null;
    }
  }

  /** A chain of OR, which one true term decides, or of AND, which one false term decides. */
  record Junction(boolean isOr, List<Expression> terms) implements Expression {

    @Override
    public @Nullable Object evaluate(EncodedMessage message, int deliveryCount) {
      boolean unknown = false;
      for (Expression term : terms) {
        if (!(term.evaluate(message, deliveryCount) instanceof Boolean truth)) {
          unknown = true;
        } else if (truth == isOr) {
          return truth;
        }
      }
      return unknown ? null : !isOr;
    }
  }
}
