package io.spillway.config;

import java.util.Locale;

/** A protocol that a server can speak. */
public enum WireProtocol {
  SPILLWAY,
  OPENWIRE;

  /** Returns its name in settings, listings and metrics. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
