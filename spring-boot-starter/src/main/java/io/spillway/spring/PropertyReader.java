package io.spillway.spring;

import io.spillway.config.Printable;
import java.util.function.Consumer;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/** Hands properties to the provider as text, and adds their names to its complaints. */
record PropertyReader(Binder binder) {
  /** Passes the value on, if there is one. A list is joined with commas. */
  void read(String name, Consumer<String> use) {
    // Bound as a list first, a password would be cut at its commas.
    String value = binder.bind(name, String.class).orElse(null);
    if (value == null) {
      value =
          binder
              .bind(name, Bindable.listOf(String.class))
              .map(list -> String.join(",", list))
              .orElse(null);
    }
    if (value != null) {
      apply(name, value, use);
    }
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
