package io.spillway.config;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A pattern over destination names, which are words separated by dots. The word {@code *} stands
 * for one word. The words {@code >} (ActiveMQ Classic) and {@code #} (Artemis) each stand for any
 * number of words, none included. Within a longer word these are ordinary characters.
 */
public final class DestinationPattern {
  /** The longest pattern, which is as long as the longest destination name. */
  static final int MAX_LENGTH = 4096;

  /** The kinds of word, the least specific first. */
  private enum Kind {
    ANY_WORDS,
    ONE_WORD,
    LITERAL
  }

  private final String text;
  private final String[] words;
  private final Kind[] kinds;

  private DestinationPattern(String text) {
    this.text = text;
    this.words = text.split("\\.", -1);
    this.kinds =
        Arrays.stream(words).map(word -> kindOf(word, 0, word.length())).toArray(Kind[]::new);
  }

  public static DestinationPattern of(String pattern) {
    if (pattern.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "Destination pattern %s is too long: the limit is %d characters."
              .formatted(Printable.quote(pattern), MAX_LENGTH));
    }
    return new DestinationPattern(pattern);
  }

  /** Takes text that the settings have put together from two patterns. */
  static DestinationPattern ofAnyLength(String pattern) {
    return new DestinationPattern(pattern);
  }

  /** As {@link #of}, but refuses ActiveMQ's lists and schemes, which would match nothing here. */
  static DestinationPattern ofSetting(String pattern) {
    NameOptions.refuseScheme(pattern);
    if (pattern.contains(",")) {
      throw new IllegalArgumentException(
          "A pattern cannot be a list. Give each one a key of its own.");
    }
    return of(pattern);
  }

  /** Whether any word of the name is a wildcard. */
  public static boolean isWildcard(String name) {
    int start = 0;
    while (start < name.length()) {
      int end = endOfWord(name, start);
      if (kindOf(name, start, end) != Kind.LITERAL) {
        return true;
      }
      start = end + 1;
    }
    return false;
  }

  /**
   * Takes at most as many steps as the pattern has words times the name's length, since only the
   * latest {@code >} or {@code #} is ever tried again.
   */
  public boolean matches(String name) {
    return matches(name, false);
  }

  /**
   * Like {@link #matches}, for a name that may be a pattern: {@code *} does not cover {@code >}.
   */
  public boolean covers(String pattern) {
    return matches(pattern, true);
  }

  /** Tells whether some name matches both patterns. */
  public boolean overlaps(DestinationPattern other) {
    // Whether the first i words of this and the first j of the other can match the same text.
    boolean[][] reached = new boolean[words.length + 2][other.words.length + 2];
    reached[0][0] = true;
    for (int i = 0; i <= words.length; i++) {
      for (int j = 0; j <= other.words.length; j++) {
        Kind ours = i < words.length ? kinds[i] : null;
        Kind theirs = j < other.words.length ? other.kinds[j] : null;
        if (ours == Kind.ANY_WORDS || theirs == Kind.ANY_WORDS) {
          // It either ends here, or takes the other's word.
          reached[i + 1][j] |= reached[i][j];
          reached[i][j + 1] |= reached[i][j];
        } else if (ours != null && theirs != null) {
          boolean agree =
              ours == Kind.ONE_WORD || theirs == Kind.ONE_WORD || words[i].equals(other.words[j]);
          reached[i + 1][j + 1] |= reached[i][j] && agree;
        }
      }
    }
    return reached[words.length][other.words.length];
  }

  private boolean matches(String name, boolean nameIsPattern) {
    int word = 0;
    int start = 0;
    int retryWord = -1;
    int retryStart = 0;
    while (start <= name.length()) {
      int end = endOfWord(name, start);
      if (word < words.length && kinds[word] == Kind.ANY_WORDS) {
        retryWord = ++word;
        retryStart = start;
      } else if (word < words.length && matchesWord(word, name, start, end, nameIsPattern)) {
        word++;
        start = end + 1;
      } else if (retryWord >= 0) {
        word = retryWord;
        retryStart = endOfWord(name, retryStart) + 1;
        start = retryStart;
      } else {
        return false;
      }
    }
    while (word < words.length && kinds[word] == Kind.ANY_WORDS) {
      word++;
    }
    return word == words.length;
  }

  private boolean matchesWord(int word, String name, int start, int end, boolean nameIsPattern) {
    if (kinds[word] == Kind.ONE_WORD) {
      return !nameIsPattern || kindOf(name, start, end) != Kind.ANY_WORDS;
    }
    return words[word].length() == end - start && name.startsWith(words[word], start);
  }

  /**
   * Positive if this pattern is the more specific: it has more literal words, else more {@code *},
   * else fewer {@code >}, else the more specific word further left. The text breaks a tie, since
   * the keys of a properties file have no order.
   */
  int compareSpecificity(DestinationPattern other) {
    int order = Arrays.compare(specificity(), other.specificity());
    order = order != 0 ? order : Arrays.compare(kinds, other.kinds);
    return order != 0 ? order : text.compareTo(other.text);
  }

  private long[] specificity() {
    return new long[] {count(Kind.LITERAL), count(Kind.ONE_WORD), -count(Kind.ANY_WORDS)};
  }

  private long count(Kind wanted) {
    return Arrays.stream(kinds).filter(kind -> kind == wanted).count();
  }

  private static int endOfWord(String name, int start) {
    int dot = name.indexOf('.', start);
    return dot < 0 ? name.length() : dot;
  }

  private static Kind kindOf(String name, int start, int end) {
    if (end - start != 1) {
      return Kind.LITERAL;
    }
    return switch (name.charAt(start)) {
      case '*' -> Kind.ONE_WORD;
      case '>', '#' -> Kind.ANY_WORDS;
      default -> Kind.LITERAL;
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DestinationPattern that && text.equals(that.text);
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
