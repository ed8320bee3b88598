package io.spillway.client.message;

import io.spillway.client.destination.SpillwayQueue;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes that a received object may be made of: values, and what the user has added. */
final class TrustedClasses {
  static final TrustedClasses ALL = new TrustedClasses(List.of(), true);

  /** Subpackages are not trusted, since some of them hold more than value classes. */
  private static final Set<String> VALUE_PACKAGES =
      Set.of(
          "java.math",
          "java.time",
          "java.time.chrono",
          "java.time.temporal",
          "java.time.zone",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          // The serial forms of the concurrent collections contain locks.
          "java.util.concurrent.locks",
          SpillwayQueue.class.getPackageName());

  private static final Set<String> VALUE_CLASSES =
      Set.of(
          "io.spillway.jms.SpillwayQueue",
          "io.spillway.jms.SpillwayTopic",
          "java.lang.Boolean",
          "java.lang.Byte",
          "java.lang.Character",
          "java.lang.Double",
          "java.lang.Enum",
          "java.lang.Float",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Number",
          "java.lang.Short",
          "java.lang.StackTraceElement",
          "java.lang.String",
          "java.lang.String$CaseInsensitiveComparator",
          "java.lang.StringBuffer",
          "java.lang.StringBuilder",
          "java.sql.Date",
          "java.sql.Time",
          "java.sql.Timestamp");

  private static final Set<String> THROWABLE_PACKAGES = Set.of("java.lang", "java.io");

  private static final String CLASSIC_ALLOWED = "org.apache.activemq.SERIALIZABLE_PACKAGES";
  private static final String ARTEMIS = "org.apache.activemq.artemis.jms.deserialization.";

  private final boolean all;
  private final List<String> allowed;
  private final List<String> denied;

  /** As in ActiveMQ Classic and Artemis, system properties apply if the factory has no list. */
  TrustedClasses(List<String> trustedPackages, boolean trustAllPackages) {
    allowed =
        trustedPackages.isEmpty()
            ? systemLists(CLASSIC_ALLOWED, ARTEMIS + "allowlist", ARTEMIS + "whitelist")
            : names(trustedPackages.stream());
    denied = systemLists(ARTEMIS + "denylist", ARTEMIS + "blacklist");
    all = trustAllPackages || allowed.contains("*");
  }

  private static List<String> systemLists(String... keys) {
    return names(Stream.of(keys).flatMap(key -> Stream.of(System.getProperty(key, "").split(","))));
  }

  private static List<String> names(Stream<String> entries) {
    return entries
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .map(name -> name.endsWith(".*") ? name.substring(0, name.length() - 2) : name)
        .toList();
  }

  boolean includesAll() {
    return all;
  }

  /** Returns why a class may not be read, or null if it may. */
  @Nullable String refusalOf(Class<?> type) {
    String start = "The message's object contains a " + type.getName();
    if (!runsNoCode(type) && covers(denied, type.getName())) {
      return start + ", which the system property " + ARTEMIS + "denylist (or blacklist) denies.";
    }
    if (all || isBuiltIn(type) || covers(allowed, type.getName())) {
      return null;
    }
    String name = type.getPackageName().isEmpty() ? type.getName() : type.getPackageName();
    return "%s, which is not trusted. To accept it, add '%s' to the setting trustedPackages."
        .formatted(start, name);
  }

  /** Whether a class is trusted with no setting. */
  static boolean isBuiltIn(Class<?> type) {
    return runsNoCode(type)
        || VALUE_PACKAGES.contains(type.getPackageName())
        || VALUE_CLASSES.contains(type.getName())
        || (Throwable.class.isAssignableFrom(type)
            && THROWABLE_PACKAGES.contains(type.getPackageName()));
  }

  /** Array elements and a proxy's interfaces and handler are each checked separately. */
  private static boolean runsNoCode(Class<?> type) {
    return type.isPrimitive() || type.isArray() || Proxy.isProxyClass(type);
  }

  private static boolean covers(List<String> names, String className) {
    return names.stream()
        .anyMatch(name -> name.equals("*") || (className + ".").startsWith(name + "."));
  }
}
