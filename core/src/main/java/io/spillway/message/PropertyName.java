package io.spillway.message;

/** A property's name, encoded once so that it can be looked up in many messages. */
public final class PropertyName {
  /** The property that puts a message in a group. */
  public static final PropertyName GROUP_ID = of("JMSXGroupID");

  /** The property by which a message that was sent twice is recognised. */
  public static final PropertyName DUPLICATE_ID = of("_AMQ_DUPL_ID");

  private final String name;
  private final byte[] encoded;

  private PropertyName(String name) {
    this.name = name;
    this.encoded = Text.encode(name);
  }

  public static PropertyName of(String name) {
    return new PropertyName(name);
  }

  public String name() {
    return name;
  }

  byte[] encoded() {
    return encoded;
  }

  @Override
  public String toString() {
    return name;
  }
}
