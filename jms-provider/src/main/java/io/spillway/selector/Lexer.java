package io.spillway.selector;

import io.spillway.selector.Token.Kind;
import java.util.Locale;

/** Cuts a selector into tokens, one at a time. Owned by one parser. */
final class Lexer {
  private final String text;
  private int at;

  Lexer(String text) {
    this.text = text;
  }

  Token next() {
    while (at < text.length() && " \t\f\n\r".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    if (at == text.length()) {
      return new Token(Kind.END, "", at);
    }
    int first = text.codePointAt(at);
    if (first == '\'') {
      return string();
    }
    if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
      return number();
    }
    return Character.isJavaIdentifierStart(first) ? word() : symbol(first);
  }

  private Token string() {
    int start = at;
    // A doubled quote reads as the end of one string and the start of the next.
    while (at < text.length() && text.charAt(at) == '\'') {
      at = text.indexOf('\'', at + 1) + 1;
      if (at == 0) {
        throw new SelectorSyntaxException(text, start, "this string has no closing quote");
      }
    }
    return new Token(Kind.STRING, text.substring(start + 1, at - 1).replace("''", "'"), start);
  }

  /** Takes all that could belong to a number, and leaves the judging to {@link NumericLiteral}. */
  private Token number() {
    int start = at;
    char exponent = text.regionMatches(true, at, "0x", 0, 2) ? 'p' : 'e';
    for (at++; at < text.length(); at++) {
      char c = text.charAt(at);
      boolean exponentSign =
          (c == '+' || c == '-') && Character.toLowerCase(text.charAt(at - 1)) == exponent;
      if (!exponentSign && c != '.' && !Character.isJavaIdentifierPart(c)) {
        break;
      }
    }
    return new Token(Kind.NUMBER, text.substring(start, at), start);
  }

  private Token word() {
    int start = at;
    while (at < text.length() && Character.isJavaIdentifierPart(text.codePointAt(at))) {
      at += Character.charCount(text.codePointAt(at));
    }
    String word = text.substring(start, at);
    return new Token(kindOfWord(word), word, start);
  }

  private static Kind kindOfWord(String word) {
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "null" -> Kind.NULL;
      case "true" -> Kind.TRUE;
      case "false" -> Kind.FALSE;
      case "not" -> Kind.NOT;
      case "and" -> Kind.AND;
      case "or" -> Kind.OR;
      case "between" -> Kind.BETWEEN;
      case "like" -> Kind.LIKE;
      case "in" -> Kind.IN;
      case "is" -> Kind.IS;
      case "escape" -> Kind.ESCAPE;
      default -> Kind.IDENTIFIER;
    };
  }

  private Token symbol(int first) {
    int start = at;
    Kind kind =
        switch (first) {
          case '=', '<', '>' -> Kind.COMPARISON;
          case '+' -> Kind.PLUS;
          case '-' -> Kind.MINUS;
          case '*' -> Kind.TIMES;
          case '/' -> Kind.DIVIDE;
          case '(' -> Kind.OPEN;
          case ')' -> Kind.CLOSE;
          case ',' -> Kind.COMMA;
          default -> throw new SelectorSyntaxException(text, start, strayCharacter(first));
        };
    boolean pair =
        text.startsWith("<>", at) || text.startsWith("<=", at) || text.startsWith(">=", at);
    at += pair ? 2 : 1;
    return new Token(kind, text.substring(start, at), start);
  }

  private static String strayCharacter(int character) {
    return switch (character) {
      case '"', '‘', '’', '“', '”' -> "write a string in plain single quotes";
      case '!' -> "write <> for not equal, and NOT for negation";
      case '&', '|' -> "write AND or OR";
      default -> "this character is allowed only within a string";
    };
  }

  private boolean isDigit(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }
}
