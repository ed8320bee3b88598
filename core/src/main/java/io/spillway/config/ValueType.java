package io.spillway.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a setting can take, and how they are written. */
sealed interface ValueType {
  /** The value that the text stands for, or null if it is ill-typed or out of range. */
  @Nullable Object parse(String text);

  /** What {@link #parse} accepts, worded to follow "expected". */
  String expected();

  private static boolean meansNoLimit(String text) {
    return text.equalsIgnoreCase("unlimited") || text.equalsIgnoreCase("none");
  }

  private static List<String> splitAtCommas(String text) {
    return Stream.of(text.split(",", -1))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .toList();
  }

  /** A {@link Boolean}. */
  record Flag() implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      boolean on = text.equalsIgnoreCase("true");
      return (on || text.equalsIgnoreCase("false")) ? on : null;
    }

    @Override
    public String expected() {
      return "true or false";
    }
  }

  /** A {@link Long}. With {@code orUnlimited}, that word stands for {@code max}. */
  record Count(long min, long max, boolean orUnlimited) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      if (orUnlimited && meansNoLimit(text)) {
        return max;
      }
      try {
        long count = Long.parseLong(text);
        return count >= min && count <= max ? count : null;
      } catch (NumberFormatException e) {
        return null;
      }
    }

    @Override
    public String expected() {
      return "a whole number from "
          + min
          + (max == Long.MAX_VALUE ? "" : " to " + max)
          + (orUnlimited ? ", or unlimited" : "");
    }
  }

  /** A {@link Long} of bytes. With {@code orUnlimited}, that word stands for {@code max}. */
  record Size(long min, long max, boolean orUnlimited) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      long bytes = orUnlimited && meansNoLimit(text) ? max : Units.parseBytes(text);
      return bytes >= min && bytes <= max ? bytes : null;
    }

    @Override
    public String expected() {
      return "a size (B, KB, MB, GB, TB) from "
          + Units.formatSize(min)
          + (max == Long.MAX_VALUE ? "" : " to " + Units.formatSize(max))
          + (orUnlimited ? ", or unlimited" : "");
    }
  }

  /** A {@link Duration}. A bare number is milliseconds, as in JMS, unless a unit is needed. */
  record Time(long minMillis, boolean needsUnit) implements ValueType {
    /** Keeps sums with the clock, and conversion to nanoseconds, far from overflow. */
    private static final long MAX_MILLIS = 3650 * Units.DAY;

    @Override
    public @Nullable Object parse(String text) {
      long millis = needsUnit && !Units.hasUnit(text) ? Units.INVALID : Units.parseMillis(text);
      return millis >= minMillis && millis <= MAX_MILLIS ? Duration.ofMillis(millis) : null;
    }

    @Override
    public String expected() {
      return (needsUnit ? "a duration with its unit" : "a duration")
          + " (ms, s, m, h, d) from "
          + Units.formatDuration(Duration.ofMillis(minMillis))
          + " to "
          + Units.formatDuration(Duration.ofMillis(MAX_MILLIS));
    }
  }

  /** A {@link Double}. */
  record Factor(int min, int max) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      try {
        double factor = Double.parseDouble(text);
        return factor >= min && factor <= max ? factor : null;
      } catch (NumberFormatException e) {
        return null;
      }
    }

    @Override
    public String expected() {
      return "a number such as 1.5, from " + min + " to " + max;
    }
  }

  /** A constant of an enum: {@code dropOldest}, {@code drop-oldest} or {@code DROP_OLDEST}. */
  record Choice(List<? extends Enum<?>> constants, String expected) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      for (Enum<?> constant : constants) {
        if (letters(constant.name()).equals(letters(text))) {
          return constant;
        }
      }
      return null;
    }

    private static String letters(String word) {
      return word.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
    }
  }

  /**
   * An absolute {@link Path}. It may be written as a {@code file:} URL, or start with {@code ~/}.
   */
  record Location(String kind) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      try {
        boolean valid = !text.isEmpty() && !text.startsWith("\"");
        return valid ? pathOf(text).toAbsolutePath().normalize() : null;
      } catch (IllegalArgumentException e) {
        return null;
      }
    }

    private static Path pathOf(String text) {
      if (text.startsWith("file:/")) {
        return Path.of(URI.create(text.replace(" ", "%20")));
      }
      return text.equals("~") || text.startsWith("~/") || text.startsWith("~\\")
          ? Path.of(System.getProperty("user.home"), text.substring(1))
          : Path.of(text.replaceFirst("^file:", ""));
    }

    @Override
    public String expected() {
      return "the path of a " + kind + ", without quotes";
    }
  }

  /** A {@link String} that names one queue. With {@code orNone}, that word gives an empty one. */
  record QueueName(boolean orNone) implements ValueType {
    /** A word that is meant as a switch, a list, or a template. */
    private static final Pattern NOT_ONE_NAME =
        Pattern.compile("(?i)none|null|true|false|on|off|yes|no|disabled|.*[,{}].*");

    @Override
    public @Nullable Object parse(String text) {
      if (orNone && text.equalsIgnoreCase("none")) {
        return "";
      }
      boolean fits = !text.isEmpty() && text.length() <= DestinationPattern.MAX_LENGTH;
      return fits && !DestinationPattern.isWildcard(text) && !NOT_ONE_NAME.matcher(text).matches()
          ? NameOptions.targetQueue(text)
          : null;
    }

    @Override
    public String expected() {
      return "a queue name of 1 to "
          + DestinationPattern.MAX_LENGTH
          + " characters, no wildcards"
          + (orNone ? ", or none" : "");
    }
  }

  /** Any {@link String}. */
  record Text() implements ValueType {
    @Override
    public Object parse(String text) {
      return text;
    }

    @Override
    public String expected() {
      return "text";
    }
  }

  /** A {@link String} that is never shown, and keeps the spaces around it. */
  record Secret(boolean ofUser) implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      return ofUser && (text.isEmpty() || PasswordHash.isDamaged(text)) ? null : text;
    }

    @Override
    public String expected() {
      return ofUser ? "a password that is not empty, or a whole hash" : "a password";
    }
  }

  /** The destinations to which a right is given. */
  record Patterns(Rights.Right right) implements ValueType {
    /** Brackets or quotes around a pattern, or a separator other than a comma. */
    private static final Pattern OTHER_LIST =
        Pattern.compile("(^|,)\\s*+[\\[{\"']|[*>#]\\s*+\\||[*>#]\\s++[^,]|;");

    record Value(Rights.Right right, List<DestinationPattern> all) {}

    @Override
    public @Nullable Object parse(String text) {
      if (OTHER_LIST.matcher(text).find()) {
        return null;
      }
      return new Value(
          right, splitAtCommas(text).stream().map(DestinationPattern::ofSetting).toList());
    }

    @Override
    public String expected() {
      return "destination patterns separated by commas";
    }
  }

  /** An array of {@link String}, each the name of a host. */
  record HostNames() implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      List<String> names = splitAtCommas(text);
      return names.stream().allMatch(name -> name.matches("[\\w.-]+"))
          ? names.toArray(new String[0])
          : null;
    }

    @Override
    public String expected() {
      return "host names separated by commas, with no scheme or port";
    }
  }

  /** An array of {@link String}, each the name of a Java package. */
  record Packages() implements ValueType {
    @Override
    public @Nullable Object parse(String text) {
      List<String> names = splitAtCommas(text);
      return names.stream().allMatch(Packages::isPackage) ? names.toArray(new String[0]) : null;
    }

    private static boolean isPackage(String name) {
      return name.chars().allMatch(c -> c == '.' || c == '*' || Character.isJavaIdentifierPart(c));
    }

    @Override
    public String expected() {
      return "package names separated by commas";
    }
  }
}
