package io.spillway.jms;

import io.spillway.config.Settings;
import org.jspecify.annotations.Nullable;

/** A factory or a connection, as the policies that configure it see it. */
interface PolicyOwner {
  /** Throws if it can take no more changes. It is asked first, so that none is half made. */
  default void checkChangeable() {}

  /** Sets an option, or with null takes it away. */
  void set(String key, @Nullable String value);

  /** Returns the settings in force, the URL's included. */
  Settings settings();
}
