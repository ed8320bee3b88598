package io.spillway.interop.calls;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a case gave on one provider: a result as text, or the type of exception that it threw. */
record Outcome(String text, @Nullable Class<?> refusal) {
  static Outcome of(Cases.Query calls, Client client) {
    try {
      Object result = calls.run(client);
      return new Outcome(
          result instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(result), null);
    } catch (Exception e) {
      Class<?> type = e.getClass();
      while (!type.getName().startsWith("java.") && !type.getName().startsWith("jakarta.")) {
        type = type.getSuperclass();
      }
      return new Outcome(type.getSimpleName(), type);
    }
  }

  /**
   * The rule: what a peer allows gives that peer's result. What both refuse is refused, and by an
   * exception that code written for one of them catches.
   */
  boolean agreesWith(Outcome classic, Outcome artemis) {
    if (classic.refusal == null || artemis.refusal == null) {
      return refusal == null && (equals(classic) || equals(artemis));
    }
    return refusal != null
        && (classic.refusal.isAssignableFrom(refusal) || artemis.refusal.isAssignableFrom(refusal));
  }

  @Override
  public String toString() {
    return text;
  }
}
