package io.spillway.config;

import io.spillway.message.Address;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a setting can take, and how they are written. */
final class ValueType {
  interface Parser {
    /** The value that the text stands for, or null if it is ill-typed or out of range. */
    @Nullable Object parse(String text);
  }

  /** Keeps sums with the clock, and conversion to nanoseconds, far from overflow. */
  private static final long MAX_MILLIS = 3650 * Units.DAY;

  /** A word that is meant as a switch, a list, or a template that is left over. */
  private static final Pattern NOT_ONE_NAME =
      Pattern.compile("(?i)none|null|true|false|on|off|yes|no|disabled|.*[,{}].*");

  /** Brackets or quotes around a pattern, or a separator other than a comma. */
  private static final Pattern OTHER_LIST =
      Pattern.compile("(^|,)\\s*+[\\[{\"']|[*>#]\\s*+\\||[*>#]\\s++[^,]|;");

  static final ValueType FLAG = new ValueType("true or false", ValueType::parseFlag);
  static final ValueType TEXT = new ValueType("text", text -> text);
  static final ValueType MULTIPLIER =
      new ValueType("a number such as 1.5, from 1 to 1000", ValueType::parseMultiplier);
  static final ValueType FILE = path("file");
  static final ValueType DIRECTORY = path("directory");
  static final ValueType PACKAGES = list("package names separated by commas", ValueType::isPackage);
  static final ValueType HOST_NAMES =
      list(
          "host names separated by commas, with no scheme or port",
          name -> name.matches("[\\w.-]+"));
  static final ValueType ORIGINS =
      list(
          "origins such as https://shop.example:8443, separated by commas, or *",
          origin ->
              origin.matches(
                  "\\*|[a-zA-Z][\\w+.-]*://(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(:\\d{1,5})?/?"));
  static final ValueType QUEUE_NAME =
      new ValueType(
          "a queue name of 1 to %s characters, no wildcards, which may hold {queue}"
              .formatted(DestinationPattern.MAX_LENGTH),
          ValueType::parseQueueTemplate);

  /** A {@link Set} of {@link String}. The word {@code none} gives an empty one. */
  static final ValueType NAMES =
      new ValueType("names separated by commas, no wildcards", ValueType::parseNames);

  /** A {@link Roles}. */
  static final ValueType ROLES =
      new ValueType(
          "names of roles separated by commas",
          text ->
              new Roles(text.equalsIgnoreCase("none") ? List.of() : splitAtCommas(text).toList()));

  /** The word {@code none} gives an empty name. */
  static final ValueType JAAS_DOMAIN =
      new ValueType(
          "the name of an entry in a login.config, or none",
          text -> text.isEmpty() ? null : text.replaceFirst("(?i)^none$", ""));

  static final ValueType VIRTUAL_TOPICS =
      new ValueType(
          "queue patterns separated by commas, each with its topic's words in braces, or none",
          VirtualTopics::parse);
  static final ValueType FORWARD_SOURCES =
      new ValueType(
          "patterns separated by commas, with topic:// before those for topics",
          text -> OTHER_LIST.matcher(text).find() ? null : Forward.parseSources(text));
  static final ValueType FORWARD_TARGETS =
      new ValueType(
          "names separated by commas, no wildcards, with topic:// before a topic's; each may hold {queue}",
          text -> text.matches("(?s)[\\[\"'].*|.*;.*") ? null : Forward.parseTargets(text));
  static final ValueType IO_MANAGER_NAME =
      new ValueType(
          "a name of " + IoManagerSettings.NAME_RULE,
          text -> IoManagerSettings.NAME.matcher(text).matches() ? text : null);

  /** Any text, as Artemis's client URLs have this option too. {@link PortSettings} checks it. */
  static final ValueType PROTOCOLS =
      new ValueType(
          "spillway, openwire, amqp or stomp, several separated by commas, or all", text -> text);

  static final ValueType CLIENT_CERTIFICATES =
      choice(PortSettings.ClientCertificates.values(), "off, optional or required");

  static final ValueType MEMBERS =
      new ValueType("NAME=HOST:PORT for each node, separated by commas", ClusterMember::parseAll);
  static final ValueType NODE_NAME =
      new ValueType(
          "a name of " + ClusterMember.NAME_RULE,
          text -> ClusterMember.NAME.matcher(text).matches() ? text : null);

  // These two give an Endpoint.
  static final ValueType HOST_AND_PORT = new ValueType("HOST:PORT", ClusterMember::parseAddress);
  static final ValueType SERVER_URL =
      new ValueType("tcp://HOST:PORT or ssl://HOST:PORT", Endpoint::parse);

  static final ValueType SELECTOR = new ValueType("a message selector", text -> text);

  /** The word {@code none} gives an empty name. */
  static final ValueType QUEUE_NAME_OR_NONE =
      new ValueType(
          QUEUE_NAME.expected + ", or none",
          text -> text.equalsIgnoreCase("none") ? "" : parseQueueTemplate(text));

  /** The word {@code none} gives an empty name. */
  static final ValueType PROPERTY_NAME_OR_NONE =
      new ValueType("the name of a message property, or none", ValueType::parsePropertyName);

  // These two are never shown, and keep the spaces around them.
  static final ValueType SECRET = new ValueType("a password", text -> text);
  static final ValueType SECRET_OR_HASH =
      new ValueType(
          "a password that is not empty, or a whole hash",
          text -> text.isEmpty() || PasswordHash.isDamaged(text) ? null : text);

  private final String expected;
  private final Parser parser;

  ValueType(String expected, Parser parser) {
    this.expected = expected;
    this.parser = parser;
  }

  /** Returns what the parser accepts, worded to follow "expected". */
  String expected() {
    return expected;
  }

  @Nullable Object parse(String text) {
    return parser.parse(text);
  }

  /** A {@link Long}. */
  static ValueType count(long min, long max) {
    return new ValueType(
        "a whole number from " + min + (max == Long.MAX_VALUE ? "" : " to " + max),
        text -> {
          try {
            return within(min, max, Long.parseLong(text));
          } catch (NumberFormatException e) {
            return null;
          }
        });
  }

  static ValueType countOrUnlimited(long min, long max) {
    return count(min, max).orUnlimited(max);
  }

  /** A {@link Long} of bytes. */
  static ValueType size(long min, long max) {
    String upTo = max == Long.MAX_VALUE ? "" : " to " + Units.formatSize(max);
    return new ValueType(
        "a size (B, KB, MB, GB, TB) from " + Units.formatSize(min) + upTo,
        text -> within(min, max, Units.parseBytes(text)));
  }

  private static @Nullable Long within(long min, long max, long value) {
    return value >= min && value <= max ? value : null;
  }

  /** Also takes the words {@code unlimited} and {@code none}, which stand for {@code max}. */
  ValueType orUnlimited(long max) {
    return new ValueType(
        expected + ", or unlimited",
        text -> text.matches("(?iu)unlimited|none") ? max : parse(text));
  }

  /** A {@link Duration}. A bare number is milliseconds, as in JMS. */
  static ValueType time(long minMillis) {
    String shortest = Units.formatDuration(Duration.ofMillis(minMillis));
    String longest = Units.formatDuration(Duration.ofMillis(MAX_MILLIS));
    return new ValueType(
        "a duration (ms, s, m, h, d) from " + shortest + " to " + longest,
        text -> {
          Long millis = within(minMillis, MAX_MILLIS, Units.parseMillis(text));
          return millis == null ? null : Duration.ofMillis(millis);
        });
  }

  /** Refuses a duration that is a bare number. */
  ValueType withUnit() {
    return new ValueType(
        expected.replace("a duration", "a duration with its unit"),
        text -> Units.hasUnit(text) ? parse(text) : null);
  }

  /** Also takes the word {@code never}, which gives a duration of zero. */
  ValueType orNever() {
    return new ValueType(
        expected + ", or never",
        text -> text.equalsIgnoreCase("never") ? Duration.ZERO : parse(text));
  }

  /** A constant of an enum: {@code dropOldest}, {@code drop-oldest} or {@code DROP_OLDEST}. */
  static ValueType choice(Enum<?>[] constants, String expected) {
    return new ValueType(
        expected,
        text ->
            Stream.of(constants)
                .filter(constant -> letters(constant.name()).equals(letters(text)))
                .findFirst()
                .orElse(null));
  }

  private static String letters(String word) {
    return word.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  /** A {@link Rights.Grant}: the destinations to which a right is given. */
  static ValueType grant(Rights.Right right) {
    return new ValueType(
        "destination patterns separated by commas",
        text ->
            OTHER_LIST.matcher(text).find()
                ? null
                : new Rights.Grant(
                    right, splitAtCommas(text).map(DestinationPattern::ofSetting).toList()));
  }

  /** An array of {@link String}. */
  private static ValueType list(String expected, Predicate<String> isValid) {
    return new ValueType(
        expected,
        text ->
            splitAtCommas(text).allMatch(isValid)
                ? splitAtCommas(text).toArray(String[]::new)
                : null);
  }

  private static Stream<String> splitAtCommas(String text) {
    return Stream.of(text.split(",", -1)).map(String::strip).filter(part -> !part.isEmpty());
  }

  private static boolean isPackage(String name) {
    return name.chars().allMatch(c -> c == '.' || c == '*' || Character.isJavaIdentifierPart(c));
  }

  /** An absolute {@link Path}, which may be a {@code file:} URL or start with {@code ~/}. */
  private static ValueType path(String kind) {
    return new ValueType("the path of a " + kind + ", without quotes", ValueType::parsePath);
  }

  private static @Nullable Path parsePath(String text) {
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

  private static @Nullable Boolean parseFlag(String text) {
    boolean on = text.equalsIgnoreCase("true");
    return (on || text.equalsIgnoreCase("false")) ? on : null;
  }

  private static @Nullable Double parseMultiplier(String text) {
    try {
      double factor = Double.parseDouble(text);
      return factor >= 1 && factor <= 1000 ? factor : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  static boolean isOneName(String text) {
    return Address.isValidName(text)
        && !DestinationPattern.isWildcard(text)
        && !NOT_ONE_NAME.matcher(text).matches();
  }

  private static @Nullable String parseQueueTemplate(String text) {
    var template = NameTemplate.parse(text);
    if (!template.isFixed() && template.expand("").isEmpty()) {
      throw new IllegalArgumentException(
          "Put something before or after {queue}, as in DLQ.{queue}.");
    }
    return isOneName(template.expand(FailureQueues.OTHER)) ? NameOptions.targetQueue(text) : null;
  }

  private static @Nullable Set<String> parseNames(String text) {
    if (text.equalsIgnoreCase("none")) {
      return Set.of();
    }
    if (OTHER_LIST.matcher(text).find() || !splitAtCommas(text).allMatch(ValueType::isOneName)) {
      return null;
    }
    // Sorted, so that every start creates them in the same order.
    return Collections.unmodifiableSet(
        new TreeSet<>(splitAtCommas(text).map(NameOptions::targetQueue).toList()));
  }

  private static @Nullable String parsePropertyName(String text) {
    if (text.equalsIgnoreCase("none")) {
      return "";
    }
    return text.matches("(?i)(?!true$|false$)\\p{javaJavaIdentifierStart}[^\\s\"',]*")
        ? text
        : null;
  }
}
