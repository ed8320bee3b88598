package io.spillway.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps passwords out of messages about text that could not be understood. A misspelt key or a
 * wrong separator leaves a password where something else was expected.
 */
public final class Secrets {
  private static final String PASSWORD = "password";
  private static final String USERS = "users.";
  private static final Pattern OTHER_WORDS = Pattern.compile("passwd|pwd|secret|credentials?");
  private static final Pattern USER_KEY =
      Pattern.compile("(?:users|oldPasswords)\\.[^=:\\s]{1,200}+\\s*+[=:]");
  private static final Pattern SIGN = Pattern.compile("[=:]");
  private static final Pattern KEY_CHARACTERS = Pattern.compile("[\\p{L}\\p{N}_.*>#/$-]*+");

  /** An error shows only this much of a text, so only this much is searched. */
  private static final int MAX_SEARCHED = Printable.MAX_SHOWN + PASSWORD.length();

  /** How much of the text before an equals sign can be the end of a password's key. */
  private static final int MAX_KEY_END = PASSWORD.length() + 4;

  private Secrets() {}

  /** Quotes a key that is not known, up to where a password could start. */
  public static String quoteKey(String key) {
    Matcher plain = KEY_CHARACTERS.matcher(key);
    return quoteUpTo(key, plain.lookingAt() ? plain.end() : 0);
  }

  /** Quotes a value or a URL that could not be read, up to where a password could start. */
  static String quoteValue(String value) {
    int end = value.indexOf('=') < 0 ? value.length() : value.indexOf('=') + 1;
    if (value.indexOf('@') >= 0 && value.indexOf(':') >= 0) {
      end = Math.min(end, value.indexOf(':') + 1); // As in user:password@host.
    }
    int user = value.indexOf(USERS);
    return quoteUpTo(value, user < 0 ? end : Math.min(end, user + USERS.length()));
  }

  private static String quoteUpTo(String text, int limit) {
    int wordEnd = endOfPasswordWord(text.substring(0, Math.min(text.length(), MAX_SEARCHED)));
    // A letter or two after the word are part of the misspelling.
    int end = wordEnd < 0 || wordEnd + 2 >= text.length() ? limit : Math.min(limit, wordEnd);
    return Printable.quote(end < text.length() ? text.substring(0, end) + "..." : text);
  }

  /** Tells whether a key, even a misspelt one, seems to be that of a password. */
  static boolean isPasswordKey(String key) {
    return key.contains(USERS) || endOfPasswordWord(key) >= 0;
  }

  /** Tells whether a value has swallowed a password's {@code key=value}. */
  static boolean holdsPassword(String value) {
    Matcher sign = SIGN.matcher(value);
    while (sign.find()) {
      String before = value.substring(Math.max(0, sign.start() - MAX_KEY_END), sign.start());
      String word = before.stripTrailing().toLowerCase(Locale.ROOT);
      if (distanceAt(word, word.length()) <= 2
          || (sign.group().equals("=") && OTHER_WORDS.matcher(word).find())) {
        return true;
      }
    }
    return USER_KEY.matcher(value).find();
  }

  /** Where the first word for a password ends, allowing for two wrong letters; or -1. */
  private static int endOfPasswordWord(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    Matcher other = OTHER_WORDS.matcher(lower);
    int otherEnd = other.find() ? other.end() : -1;
    int last = otherEnd < 0 ? lower.length() : otherEnd;
    for (int end = PASSWORD.length() - 2; end <= last; end++) {
      if (distanceAt(lower, end) <= 2) {
        int best = end;
        while (best < lower.length() && distanceAt(lower, best + 1) < distanceAt(lower, best)) {
          best++;
        }
        return Math.min(best, text.length());
      }
    }
    return Math.min(otherEnd, text.length());
  }

  /** How far the text that ends at a place is from the word "password". */
  private static int distanceAt(String text, int end) {
    int least = Integer.MAX_VALUE;
    for (int length = PASSWORD.length() - 2; length <= PASSWORD.length() + 2; length++) {
      String word = text.substring(Math.max(0, end - length), end);
      least = Math.min(least, Spelling.editDistance(word, PASSWORD));
    }
    return least;
  }
}
