package io.spillway.message;

/** Where a message goes. The name is any text, and is never used as a file name. */
public record Address(Kind kind, String name) {
  /** The longest name, in characters. */
  public static final int MAX_NAME_LENGTH = 4096;

  /** The four kinds of destination. */
  public enum Kind {
    QUEUE,
    TOPIC,
    TEMPORARY_QUEUE,
    TEMPORARY_TOPIC
  }

  public static Address queue(String name) {
    return new Address(Kind.QUEUE, name);
  }

  public static Address topic(String name) {
    return new Address(Kind.TOPIC, name);
  }

  public boolean isQueue() {
    return kind == Kind.QUEUE || kind == Kind.TEMPORARY_QUEUE;
  }

  public boolean isTemporary() {
    return kind == Kind.TEMPORARY_QUEUE || kind == Kind.TEMPORARY_TOPIC;
  }
}
