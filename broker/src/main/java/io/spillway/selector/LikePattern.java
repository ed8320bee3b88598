package io.spillway.selector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The pattern of a LIKE. A character is a Unicode code point. */
final class LikePattern {
  static final int NO_ESCAPE = -1;

  private static final int ONE_CHARACTER = -2;
  private static final int ANY_CHARACTERS = -3;

  /** Code points and wildcards. */
  private final int[] parts;

  private LikePattern(int[] parts) {
    this.parts = parts;
  }

  /** Null if the pattern ends with an escape character that has nothing to escape. */
  static @Nullable LikePattern compile(String pattern, int escape) {
    int[] parts = new int[pattern.length()];
    int count = 0;
    boolean escaped = false;
    int at = 0;
    while (at < pattern.length()) {
      int character = pattern.codePointAt(at);
      at += Character.charCount(character);
      if (escaped) {
        parts[count++] = character;
        escaped = false;
      } else if (character == escape) {
        escaped = true;
      } else {
        parts[count++] =
            switch (character) {
              case '_' -> ONE_CHARACTER;
              case '%' -> ANY_CHARACTERS;
              default -> character;
            };
      }
    }
    return escaped ? null : new LikePattern(Arrays.copyOf(parts, count));
  }

  /**
   * Takes at most the pattern's length times the value's in steps. Only the latest {@code %} is
   * ever tried again: whatever more an earlier one could take, this one can take instead.
   */
  boolean matches(String value) {
    int part = 0;
    int at = 0;
    int retryPart = -1;
    int retryAt = 0;
    while (at < value.length()) {
      int character = value.codePointAt(at);
      if (isAt(part, ANY_CHARACTERS)) {
        retryPart = ++part;
        retryAt = at;
        if (part == parts.length) {
          return true;
        }
      } else if (isAt(part, character) || isAt(part, ONE_CHARACTER)) {
        part++;
        at += Character.charCount(character);
      } else if (retryPart >= 0) {
        part = retryPart;
        retryAt += Character.charCount(value.codePointAt(retryAt));
        at = retryAt;
      } else {
        return false;
      }
    }
    while (isAt(part, ANY_CHARACTERS)) {
      part++;
    }
    return part == parts.length;
  }

  private boolean isAt(int part, int wanted) {
    return part < parts.length && parts[part] == wanted;
  }
}
