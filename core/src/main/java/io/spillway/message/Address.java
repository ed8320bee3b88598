package io.spillway.message;

import org.jspecify.annotations.Nullable;

/** Where a message goes. The name is any text, and is never used as a file name. */
public record Address(Kind kind, String name) {
  /** The longest name, in characters. */
  public static final int MAX_NAME_LENGTH = 4096;

  /** Marks a temporary destination's name, so that the name alone is enough to reply to it. */
  private static final String TEMPORARY_PREFIX = "spillway-temp-";

  /** The four kinds of destination. */
  public enum Kind {
    QUEUE("queue://"),
    TOPIC("topic://"),
    TEMPORARY_QUEUE("temp-queue://"),
    TEMPORARY_TOPIC("temp-topic://");

    private final String scheme;

    Kind(String scheme) {
      this.scheme = scheme;
    }

    /** Returns what comes before the name in a destination's text, as ActiveMQ Classic has it. */
    public String scheme() {
      return scheme;
    }

    /** Returns the kind whose scheme a text starts with; null if there is none. */
    public static @Nullable Kind ofScheme(String text) {
      for (Kind kind : values()) {
        if (text.startsWith(kind.scheme)) {
          return kind;
        }
      }
      return null;
    }
  }

  public static Address queue(String name) {
    return new Address(Kind.QUEUE, name);
  }

  public static Address topic(String name) {
    return new Address(Kind.TOPIC, name);
  }

  /** Returns a new temporary destination's address, from text that no other has had. */
  public static Address temporary(Kind kind, String unique) {
    return new Address(kind, TEMPORARY_PREFIX + unique);
  }

  /** Returns the address that an application means by a name, which may be a temporary one's. */
  public static Address named(String name, boolean isQueue) {
    if (name.startsWith(TEMPORARY_PREFIX)) {
      return new Address(isQueue ? Kind.TEMPORARY_QUEUE : Kind.TEMPORARY_TOPIC, name);
    }
    return isQueue ? queue(name) : topic(name);
  }

  /** Tells whether a name, of a destination or a subscription, is neither empty nor too long. */
  public static boolean isValidName(String name) {
    return !name.isEmpty() && name.length() <= MAX_NAME_LENGTH;
  }

  public boolean isQueue() {
    return kind == Kind.QUEUE || kind == Kind.TEMPORARY_QUEUE;
  }

  public boolean isTemporary() {
    return kind == Kind.TEMPORARY_QUEUE || kind == Kind.TEMPORARY_TOPIC;
  }
}
