package io.spillway.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads and writes sizes and durations with units. A kilobyte is 1024 bytes, however spelt. */
public final class Units {
  static final long KB = 1L << 10;
  static final long MB = 1L << 20;
  static final long GB = 1L << 30;
  static final long TB = 1L << 40;

  static final long SECOND = 1000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;

  /** What the parsers return for text that they cannot read. It is outside every range. */
  static final long INVALID = -1;

  private static final int MAX_DIGITS = 30;

  private static final Pattern GROUPED_THOUSANDS = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}(?!\\d)");

  private Units() {}

  /** A size such as {@code 1GB}, in the largest unit that keeps it exact. */
  public static String formatSize(long bytes) {
    return format(bytes, new long[] {1, KB, MB, GB, TB}, "B", "KB", "MB", "GB", "TB");
  }

  /** A duration such as {@code 10s}, in the largest unit that keeps its milliseconds exact. */
  public static String formatDuration(Duration duration) {
    long[] factors = {1, SECOND, MINUTE, HOUR, DAY};
    return format(duration.toMillis(), factors, "ms", "s", "m", "h", "d");
  }

  static long parseBytes(String text) {
    long factor =
        switch (unitOf(text)) {
          case "", "b", "byte", "bytes" -> 1;
          case "k", "kb", "kib" -> KB;
          case "m", "mb", "mib" -> MB;
          case "g", "gb", "gib" -> GB;
          case "t", "tb", "tib" -> TB;
          default -> INVALID;
        };
    return scale(text, factor);
  }

  public static long parseMillis(String text) {
    long factor =
        switch (unitOf(text)) {
          case "", "ms", "millis", "millisecond", "milliseconds" -> 1;
          case "s", "sec", "secs", "second", "seconds" -> SECOND;
          case "m", "min", "mins", "minute", "minutes" -> MINUTE;
          case "h", "hour", "hours" -> HOUR;
          case "d", "day", "days" -> DAY;
          default -> INVALID;
        };
    return scale(text, factor);
  }

  static boolean mayMeanThousands(String text) {
    return GROUPED_THOUSANDS.matcher(text).lookingAt();
  }

  static boolean hasUnit(String text) {
    return numberLength(text) < text.length();
  }

  private static String format(long amount, long[] factors, String... names) {
    int unit = amount == 0 ? 0 : factors.length - 1;
    while (amount % factors[unit] != 0) {
      unit--;
    }
    return amount / factors[unit] + names[unit];
  }

  private static long scale(String text, long factor) {
    int length = numberLength(text);
    if (factor == INVALID || length > MAX_DIGITS) {
      return INVALID;
    }
    try {
      BigDecimal number = new BigDecimal(text.substring(0, length));
      // "1.000" may be meant as a thousand, and the smallest unit has no fractions.
      if (mayMeanThousands(text) || (factor == 1 && number.scale() > 0)) {
        return INVALID;
      }
      return number.multiply(BigDecimal.valueOf(factor)).toBigInteger().longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      return INVALID;
    }
  }

  private static String unitOf(String text) {
    return text.substring(numberLength(text)).strip().toLowerCase(Locale.ROOT);
  }

  private static int numberLength(String text) {
    int length = 0;
    while (length < text.length() && "0123456789.".indexOf(text.charAt(length)) >= 0) {
      length++;
    }
    return length;
  }
}
