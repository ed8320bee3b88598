package io.spillway.selector;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Java's numeric literals. One that is too large for an int needs no {@code L}. */
final class NumericLiteral {
  /** The longest literal, in characters. */
  static final int MAX_LENGTH = 1000;

  private static final String DIGITS = "\\d(?:[\\d_]*\\d)?";
  private static final String HEX = "[\\da-f](?:[\\da-f_]*[\\da-f])?";
  private static final Pattern EXACT =
      Pattern.compile("(?:D|0xH|0bD)l?".replace("D", DIGITS).replace("H", HEX));
  private static final Pattern APPROXIMATE =
      Pattern.compile(
          "(?:(?:D(?:\\.(?:D)?)?|\\.D)(?:e[+-]?D)?|0x(?:H(?:\\.(?:H)?)?|\\.H)p[+-]?D)[fd]?"
              .replace("D", DIGITS)
              .replace("H", HEX));

  private NumericLiteral() {}

  /**
   * The value, or null if the literal is malformed or out of range. The sign is part of it because
   * the least long has no positive counterpart.
   */
  static @Nullable Number parse(String literal, boolean negative) {
    if (literal.length() > MAX_LENGTH) {
      return null;
    }
    String text = literal.toLowerCase(Locale.ROOT);
    if (EXACT.matcher(text).matches()) {
      try {
        return exact(text.replace("_", ""), negative);
      } catch (NumberFormatException e) {
        return null;
      }
    }
    return APPROXIMATE.matcher(text).matches()
        ? approximate((negative ? "-" : "") + text.replace("_", ""))
        : null;
  }

  private static Number exact(String text, boolean negative) {
    boolean isLong = text.endsWith("l");
    String digits = isLong ? text.substring(0, text.length() - 1) : text;
    long value;
    if (digits.charAt(0) != '0') {
      value = Long.parseLong(negative ? "-" + digits : digits);
      isLong |= value != (int) value;
    } else {
      // As in Java, these give the bits of the value, so 0xFFFFFFFF is -1.
      long bits = bitsOf(digits);
      isLong |= (bits >>> Integer.SIZE) != 0;
      value = negative ? -bits : bits;
    }
    if (isLong) {
      return value;
    }
    return (int) value;
  }

  private static long bitsOf(String digits) {
    if (digits.startsWith("0x")) {
      return Long.parseUnsignedLong(digits.substring(2), 16);
    }
    if (digits.startsWith("0b")) {
      return Long.parseUnsignedLong(digits.substring(2), 2);
    }
    return Long.parseUnsignedLong(digits, 8);
  }

  private static @Nullable Number approximate(String text) {
    Number value;
    if (text.endsWith("f")) {
      value = Float.valueOf(text);
    } else {
      value = Double.valueOf(text);
    }
    return Double.isInfinite(value.doubleValue()) ? null : value;
  }
}
