package io.spillway.jms;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * Java 17 remembers the last record class whose {@code equals}, {@code hashCode} or {@code
 * toString} it generated (JDK-8078641). That keeps the class's loader, and so a whole application
 * that has been undeployed.
 */
final class RecordMethodCache {
  private RecordMethodCache() {}

  /** Has those methods generated for a class of the JDK's own, which then is the last. */
  @SuppressWarnings("checkstyle:IllegalCatch") // The JDK's method is declared to throw anything.
  static void clear() {
    if (Runtime.version().feature() > 17) {
      return;
    }
    MethodHandle getter = MethodHandles.identity(String.class);
    try {
      for (String method : List.of("equals", "hashCode", "toString")) {
        ObjectMethods.bootstrap(
            MethodHandles.lookup(), method, MethodHandle.class, String.class, "text", getter);
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
