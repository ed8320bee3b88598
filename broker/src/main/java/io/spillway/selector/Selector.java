package io.spillway.selector;

import io.spillway.message.EncodedMessage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compiled message selector. Immutable, and equal to any other with the same text. */
public final class Selector {
  /** The longest selector, in characters. */
  public static final int MAX_LENGTH = 1_000_000;

  /** How deep parentheses, NOT and signs may nest: what fits a 256KB stack with room to spare. */
  public static final int MAX_DEPTH = 64;

  /** The longest LIKE pattern, which bounds the steps taken for each character of a value. */
  public static final int MAX_LIKE_LENGTH = 1000;

  private static final int HEAP_BYTES_PER_TOKEN = 96;
  private static final int HEAP_BYTES_PER_CHAR = 6;

  private final String text;
  private final Expression condition;
  private final Optional<Equality> equality;

  private Selector(String text, Expression condition) {
    this.text = text;
    this.condition = condition;
    this.equality = Equality.impliedBy(condition);
  }

  /**
   * Compiles a selector. A blank one matches every message.
   *
   * @throws SelectorSyntaxException if it is malformed, or past a limit
   */
  public static Selector compile(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SelectorSyntaxException(
          text, MAX_LENGTH, "it is longer than the limit of " + MAX_LENGTH + " characters");
    }
    return new Selector(text, new Parser(text).parse());
  }

  /** Returns about how much heap a selector takes once compiled, without compiling it. */
  public static long heapBytes(String text) {
    long tokens = 0;
    try {
      var lexer = new Lexer(text, Prefixes.of(text));
      while (lexer.next().kind() != Token.Kind.END) {
        tokens++;
      }
    } catch (SelectorSyntaxException e) {
      // Compiling stops here too, and reports it.
    }
    return tokens * HEAP_BYTES_PER_TOKEN + (long) text.length() * HEAP_BYTES_PER_CHAR;
  }

  /**
   * Whether the selector is true, and not false or unknown, of the message.
   *
   * @param deliveryCount the JMSXDeliveryCount that the consumer would see: 1 the first time
   */
  public boolean matches(EncodedMessage message, int deliveryCount) {
    return condition.evaluate(message, deliveryCount) instanceof Boolean truth && truth;
  }

  /** The text as it was given. */
  public String text() {
    return text;
  }

  /** Present if every match must have one identifier equal to one of some literals. */
  public Optional<Equality> equality() {
    return equality;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Selector that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
