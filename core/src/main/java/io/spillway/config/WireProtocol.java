package io.spillway.config;

import java.util.Locale;

/** A protocol that a server can speak. */
public enum WireProtocol {
  SPILLWAY("Spillway"),
  OPENWIRE("OpenWire"),
  AMQP("AMQP"),
  STOMP("STOMP");

  private final String title;

  WireProtocol(String title) {
    this.title = title;
  }

  /** Returns its name in a sentence. */
  public String title() {
    return title;
  }

  /** Returns its name in settings, listings and metrics. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
