package io.spillway.selector;

import io.spillway.selector.Token.Kind;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Cuts a selector into tokens, one at a time. Owned by one parser. */
final class Lexer {
  static final String USE_SINGLE_QUOTES = "write a string in plain single quotes";

  private static final Map<String, Kind> KEYWORDS =
      EnumSet.range(Kind.NULL, Kind.ESCAPE).stream()
          .collect(Collectors.toMap(kind -> kind.name().toLowerCase(Locale.ROOT), kind -> kind));

  private final String text;
  private final boolean hyphens;
  private int at;

  Lexer(String text, Prefixes prefixes) {
    this.text = text;
    this.hyphens = prefixes.hyphens();
    this.at = prefixes.length();
  }

  Token next() {
    skipSpacesAndComments();
    if (at == text.length()) {
      return new Token(Kind.END, "", at);
    }
    int first = text.codePointAt(at);
    if (first == '\'' || first == '"') {
      return quoted((char) first);
    }
    if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
      return number();
    }
    return Character.isJavaIdentifierStart(first) ? word() : symbol(first);
  }

  private void skipSpacesAndComments() {
    while (at < text.length()) {
      if (text.startsWith("/*", at)) {
        int end = text.indexOf("*/", at + 2);
        if (end < 0) {
          throw new SelectorSyntaxException(text, at, "this comment has no end");
        }
        at = end + 2;
      } else if (" \t\f\n\r".indexOf(text.charAt(at)) >= 0) {
        at++;
      } else {
        return;
      }
    }
  }

  private Token quoted(char quote) {
    int start = at;
    // A doubled quote reads as the end of one string and the start of the next.
    while (at < text.length() && text.charAt(at) == quote) {
      at = text.indexOf(quote, at + 1) + 1;
      if (at == 0) {
        throw new SelectorSyntaxException(text, start, "this string has no closing quote");
      }
    }
    String one = String.valueOf(quote);
    String inner = text.substring(start + 1, at - 1).replace(one + one, one);
    return new Token(quote == '"' ? Kind.QUOTED : Kind.STRING, inner, start);
  }

  /** Reads every character that could belong to a number. {@link NumericLiteral} validates it. */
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
    while (at < text.length() && isWordPart(text.codePointAt(at))) {
      at += Character.charCount(text.codePointAt(at));
    }
    String word = text.substring(start, at);
    return new Token(
        KEYWORDS.getOrDefault(word.toLowerCase(Locale.ROOT), Kind.IDENTIFIER), word, start);
  }

  private boolean isWordPart(int character) {
    return Character.isJavaIdentifierPart(character) || (hyphens && character == '-');
  }

  private Token symbol(int first) {
    int start = at;
    Kind kind =
        switch (first) {
          case '=', '<', '>' -> Kind.COMPARISON;
          case '+' -> Kind.PLUS;
          case '-' -> Kind.MINUS;
          case '*' -> Kind.TIMES;
          case '/', '%' -> Kind.DIVIDE;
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
      case '‘', '’', '“', '”' -> USE_SINGLE_QUOTES;
      case '!' -> "write <> for not equal, and NOT for negation";
      case '&', '|' -> "write AND or OR";
      default -> "this character is allowed only within a string";
    };
  }

  private boolean isDigit(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }
}
