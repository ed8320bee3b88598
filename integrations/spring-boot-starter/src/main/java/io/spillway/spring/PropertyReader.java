package io.spillway.spring;

import io.spillway.config.Printable;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/** Hands properties to the provider as text, and adds their names to its complaints. */
record PropertyReader(Binder binder) {
  /** Passes the value on, if there is one. */
  void read(String name, Consumer<String> use) {
    text(name).ifPresent(value -> apply(name, value, use));
  }

  /** Returns the value. A list is joined with commas. */
  Optional<String> text(String name) {
    // Bound as a list first, a password would be cut at its commas.
    return Optional.ofNullable(binder.bind(name, String.class).orElse(null))
        .or(
            () ->
                Optional.ofNullable(binder.bind(name, Bindable.listOf(String.class)).orElse(null))
                    .map(list -> String.join(",", list)));
  }

  static void apply(String name, String value, Consumer<String> use) {
    try {
      use.accept(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Property " + Printable.quote(name) + " is invalid. " + e.getMessage(), e);
    }
  }
}
