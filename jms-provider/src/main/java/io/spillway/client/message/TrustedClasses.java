package io.spillway.client.message;

import io.spillway.client.destination.SpillwayQueue;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The classes that a received object may be made of: values, and what the user has added. */
final class TrustedClasses {
  static final TrustedClasses ALL = new TrustedClasses(List.of(), true);

  /** Without their subpackages, some of which hold more than values. */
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

  private final boolean all;
  private final List<String> names = new ArrayList<>();

  TrustedClasses(List<String> trustedPackages, boolean trustAllPackages) {
    for (String entry : trustedPackages) {
      String name = entry.strip();
      names.add(name.endsWith(".*") ? name.substring(0, name.length() - 2) : name);
    }
    this.all = trustAllPackages || names.contains("*");
  }

  boolean includesAll() {
    return all;
  }

  boolean includes(Class<?> type) {
    // These run no code of their own. The stream asks separately about an array's elements, and
    // about a proxy's interfaces, superclass and handler.
    if (all || type.isPrimitive() || type.isArray() || Proxy.isProxyClass(type)) {
      return true;
    }
    return VALUE_PACKAGES.contains(type.getPackageName())
        || VALUE_CLASSES.contains(type.getName())
        || (Throwable.class.isAssignableFrom(type)
            && THROWABLE_PACKAGES.contains(type.getPackageName()))
        || wasAdded(type.getName());
  }

  private boolean wasAdded(String className) {
    for (String name : names) {
      if (className.equals(name) || className.startsWith(name + ".")) {
        return true;
      }
    }
    return false;
  }
}
