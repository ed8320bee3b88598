package io.spillway.broker;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one place where a store's failures become the broker interface's. */
final class Failures {
  private Failures() {}

  static RuntimeException translate(RuntimeException failure) {
    return failure instanceof WouldBlock ? failure : BrokerErrors.of(failure);
  }

  static <T extends @Nullable Object> T call(Supplier<T> action) {
    try {
      return action.get();
    } catch (RuntimeException e) {
      throw translate(e);
    }
  }

  static void run(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      throw translate(e);
    }
  }

  /** Takes every step even if some fail, as closing must, and then throws the first failure. */
  static void runAll(List<Runnable> steps) {
    RuntimeException first = null;
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (RuntimeException e) {
        first = first != null ? first : translate(e);
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Compiles a client's selector; null if it has none. */
  static @Nullable Selector compile(@Nullable String selector) {
    try {
      return selector == null || selector.isBlank() ? null : Selector.compile(selector);
    } catch (SelectorSyntaxException e) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_SELECTOR, String.valueOf(e.getMessage()), e);
    }
  }
}
