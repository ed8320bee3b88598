package io.spillway.selector;

import io.spillway.selector.Expression.Arithmetic;
import io.spillway.selector.Expression.Comparison;
import io.spillway.selector.Expression.In;
import io.spillway.selector.Expression.IsNull;
import io.spillway.selector.Expression.Junction;
import io.spillway.selector.Expression.Like;
import io.spillway.selector.Expression.Literal;
import io.spillway.selector.Expression.Not;
import io.spillway.selector.Expression.Reference;
import io.spillway.selector.Token.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Builds the expression by recursive descent, and refuses what is ill-typed whatever the message.
 * Used once, by one thread.
 *
 * <pre>
 * or        = and {OR and}
 * and       = not {AND not}
 * not       = NOT not | predicate
 * predicate = sum [comparison sum | [NOT] BETWEEN sum AND sum]
 *           | identifier ([NOT] IN (string, ...) | [NOT] LIKE string [ESCAPE string] | IS [NOT] NULL)
 * sum       = product {(+ | -) product}
 * product   = signed {(* | / | %) signed}
 * signed    = (+ | -) signed | literal | identifier | (or)
 * </pre>
 */
final class Parser {
  private final String text;
  private final Lexer lexer;
  private final boolean convertsStrings;
  private Token next;
  private int depth;

  Parser(String text) {
    this.text = text;
    Prefixes prefixes = Prefixes.of(text);
    this.lexer = new Lexer(text, prefixes);
    this.convertsStrings = prefixes.convertsStrings();
    this.next = lexer.next();
  }

  Expression parse() {
    Token start = next;
    if (start.kind() == Kind.END) {
      return new Literal(true);
    }
    Expression selector = junction(Kind.OR);
    expect(Kind.END, "an operator or the end");
    return require(Expression.Type.BOOLEAN, selector, start);
  }

  /** Reads {@code or} or {@code and}. */
  private Expression junction(Kind operator) {
    List<Expression> terms = new ArrayList<>();
    do {
      Token start = next;
      Expression term = operator == Kind.OR ? junction(Kind.AND) : not();
      if (terms.isEmpty() && next.kind() != operator) {
        return term;
      }
      terms.add(require(Expression.Type.BOOLEAN, term, start));
    } while (accept(operator));
    boolean isOr = operator == Kind.OR;
    return new Junction(isOr, isOr ? mergeStringEqualities(terms) : terms);
  }

  /**
   * Turns {@code id = 'a' OR id = 'b' OR ...} into {@code id IN ('a', 'b', ...)}, so that a chain
   * of thousands reads the identifier once and costs one look-up in a set.
   */
  private static List<Expression> mergeStringEqualities(List<Expression> terms) {
    List<Expression> merged = new ArrayList<>();
    Map<Identifier, Set<String>> strings = new HashMap<>();
    for (Expression term : terms) {
      Comparison.WithLiteral test = term instanceof Comparison c ? c.asEquality() : null;
      if (test == null || !(test.literal() instanceof String string)) {
        merged.add(term);
        continue;
      }
      Set<String> set = strings.get(test.identifier());
      if (set == null) {
        set = new HashSet<>();
        strings.put(test.identifier(), set);
        merged.add(new In(test.identifier(), set, false));
      }
      set.add(string);
    }
    return merged;
  }

  private Expression not() {
    if (next.kind() != Kind.NOT) {
      return predicate();
    }
    descend(take());
    Token start = next;
    Expression operand = require(Expression.Type.BOOLEAN, not(), start);
    depth--;
    return new Not(operand);
  }

  private Expression predicate() {
    Token start = next;
    Expression left = sum();
    if (next.kind() == Kind.COMPARISON) {
      return comparison(left, start);
    }
    if (accept(Kind.IS)) {
      Expression isNull = new IsNull(identifier(left, start));
      boolean negated = accept(Kind.NOT);
      expect(Kind.NULL, "NULL");
      return negated ? new Not(isNull) : isNull;
    }
    boolean negated = accept(Kind.NOT);
    if (accept(Kind.BETWEEN)) {
      return between(require(Expression.Type.NUMBER, left, start), negated);
    }
    if (accept(Kind.IN)) {
      return new In(identifier(left, start), strings(), negated);
    }
    if (accept(Kind.LIKE)) {
      return new Like(identifier(left, start), likePattern(), negated);
    }
    if (negated) {
      throw error(next, "expected BETWEEN, IN or LIKE");
    }
    return left;
  }

  private Expression comparison(Expression left, Token leftStart) {
    ComparisonOperator operator = ComparisonOperator.of(take().text());
    Token rightStart = next;
    if (rightStart.kind() == Kind.QUOTED && !operator.ordersNumbers()) {
      // Read as an identifier, the usual mistake region = "eu" would match nothing, silently.
      throw error(rightStart, Lexer.USE_SINGLE_QUOTES);
    }
    Expression right = sum();
    if (operator.ordersNumbers()) {
      require(Expression.Type.NUMBER, left, leftStart);
      require(Expression.Type.NUMBER, right, rightStart);
    } else if (left.type() != Expression.Type.ANY) {
      require(left.type(), right, rightStart);
    }
    return compare(left, operator, right);
  }

  private Expression compare(Expression left, ComparisonOperator operator, Expression right) {
    return new Comparison(left, operator, right, convertsStrings);
  }

  private Expression between(Expression value, boolean negated) {
    Expression low = bound();
    expect(Kind.AND, "AND");
    Expression high = bound();
    // BETWEEN is "at least low AND at most high". NOT BETWEEN is the opposite, with OR.
    ComparisonOperator toLow = negated ? ComparisonOperator.LESS : ComparisonOperator.AT_LEAST;
    ComparisonOperator toHigh = negated ? ComparisonOperator.GREATER : ComparisonOperator.AT_MOST;
    List<Expression> terms = List.of(compare(value, toLow, low), compare(value, toHigh, high));
    return new Junction(/* isOr= */ negated, terms);
  }

  private Expression bound() {
    Token start = next;
    return require(Expression.Type.NUMBER, sum(), start);
  }

  private Set<String> strings() {
    expect(Kind.OPEN, "'('");
    Set<String> strings = new HashSet<>();
    do {
      strings.add(string().text());
    } while (accept(Kind.COMMA));
    expect(Kind.CLOSE, "',' or ')'");
    return strings;
  }

  private LikePattern likePattern() {
    Token pattern = string();
    int escape = LikePattern.NO_ESCAPE;
    if (accept(Kind.ESCAPE)) {
      Token token = string();
      if (token.text().codePointCount(0, token.text().length()) != 1) {
        throw error(token, "the escape must be exactly one character");
      }
      escape = token.text().codePointAt(0);
    }
    if (pattern.text().length() > Selector.MAX_LIKE_LENGTH) {
      throw error(
          pattern,
          "the pattern is longer than the limit of " + Selector.MAX_LIKE_LENGTH + " characters");
    }
    LikePattern compiled = LikePattern.compile(pattern.text(), escape);
    if (compiled == null) {
      throw error(pattern, "the pattern ends with its escape character");
    }
    return compiled;
  }

  private Expression sum() {
    return chain(Kind.PLUS, Kind.MINUS);
  }

  /** Reads {@code sum} or {@code product}. */
  private Expression chain(Kind one, Kind other) {
    Token start = next;
    Expression first = one == Kind.PLUS ? chain(Kind.TIMES, Kind.DIVIDE) : signed();
    List<Arithmetic.Step> steps = new ArrayList<>();
    while (next.kind() == one || next.kind() == other) {
      require(Expression.Type.NUMBER, first, start);
      ArithmeticOperator operator = ArithmeticOperator.of(take().text());
      Token operandStart = next;
      Expression operand = one == Kind.PLUS ? chain(Kind.TIMES, Kind.DIVIDE) : signed();
      steps.add(
          new Arithmetic.Step(operator, require(Expression.Type.NUMBER, operand, operandStart)));
    }
    return steps.isEmpty() ? first : new Arithmetic(first, steps);
  }

  private Expression signed() {
    Token token = take();
    return switch (token.kind()) {
      case PLUS, MINUS -> afterSign(token);
      case NUMBER -> number(token, false);
      case STRING -> new Literal(token.text());
      case TRUE, FALSE -> new Literal(token.kind() == Kind.TRUE);
      case IDENTIFIER, QUOTED -> new Reference(Identifier.of(token.text()));
      case OPEN -> parenthesized(token);
      case NULL -> throw error(token, "NULL can be used only in IS NULL and IS NOT NULL");
      default -> throw error(token, "expected an identifier, a literal or '('");
    };
  }

  private Expression afterSign(Token sign) {
    boolean negative = sign.kind() == Kind.MINUS;
    if (next.kind() == Kind.NUMBER) {
      return number(take(), negative);
    }
    descend(sign);
    Token start = next;
    Expression operand = require(Expression.Type.NUMBER, signed(), start);
    depth--;
    // Multiplying by an int promotes, wraps and signs a zero just as Java's unary operators do.
    Literal factor = new Literal(negative ? -1 : 1);
    return new Arithmetic(operand, List.of(new Arithmetic.Step(ArithmeticOperator.TIMES, factor)));
  }

  private Expression number(Token token, boolean negative) {
    Number value = NumericLiteral.parse(token.text(), negative);
    if (value == null) {
      throw error(token, "expected a number in Java's syntax, within the range of its type");
    }
    return new Literal(value);
  }

  private Expression parenthesized(Token open) {
    descend(open);
    Expression inner = junction(Kind.OR);
    expect(Kind.CLOSE, "an operator or ')'");
    depth--;
    return inner;
  }

  private void descend(Token token) {
    if (++depth > Selector.MAX_DEPTH) {
      throw error(token, "it nests deeper than the limit of " + Selector.MAX_DEPTH + " levels");
    }
  }

  private Identifier identifier(Expression expression, Token start) {
    if (expression instanceof Reference reference) {
      return reference.identifier();
    }
    throw error(start, "IN, LIKE and IS must follow an identifier");
  }

  private Expression require(Expression.Type wanted, Expression expression, Token start) {
    Expression.Type type = expression.type();
    if (type != wanted && type != Expression.Type.ANY) {
      throw error(start, "expected " + wanted.inWords() + ", but this is " + type.inWords());
    }
    return expression;
  }

  private Token string() {
    return expect(Kind.STRING, "a string in single quotes");
  }

  private Token expect(Kind kind, String what) {
    if (next.kind() != kind) {
      throw error(next, "expected " + what);
    }
    return take();
  }

  private boolean accept(Kind kind) {
    boolean found = next.kind() == kind;
    if (found) {
      take();
    }
    return found;
  }

  private Token take() {
    Token taken = next;
    next = lexer.next();
    return taken;
  }

  private SelectorSyntaxException error(Token token, String problem) {
    return new SelectorSyntaxException(text, token.start(), problem);
  }
}
