package io.spillway.server.cli;

import io.spillway.config.Settings;

/**
 * A key and its value as they were written, and where.
 *
 * @param origin the place, worded to start an error: "Variable SPILLWAY_PORT"
 * @param place the place, worded to stand in a list: "port on line 3 of spillway.properties"
 */
record GivenSetting(String key, String value, String origin, String place) {

  /** Checks the value, after reading it if it is a secret in a file. */
  Settings check() {
    try {
      return Settings.none().with(key, SecretFile.resolve(key, value));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(origin + ": " + e.getMessage(), e);
    }
  }

  @Override
  public String toString() {
    return place; // The value may be a password.
  }
}
