package io.spillway.selector;

import io.spillway.message.EncodedMessage;
import io.spillway.message.PropertyName;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A header or a property that a selector refers to. Equal to any other of the same name. */
public final class Identifier {
  private enum Source {
    PROPERTY,
    MESSAGE_ID,
    CORRELATION_ID,
    TYPE,
    DELIVERY_MODE,
    PRIORITY,
    TIMESTAMP,
    EXPIRATION,
    DELIVERY_TIME,
    REDELIVERED,
    DELIVERY_COUNT
  }

  private final PropertyName name;
  private final Source source;

  private Identifier(String name, Source source) {
    this.name = PropertyName.of(name);
    this.source = source;
  }

  public static Identifier of(String name) {
    Source source =
        switch (name) {
          case "JMSMessageID" -> Source.MESSAGE_ID;
          case "JMSCorrelationID" -> Source.CORRELATION_ID;
          case "JMSType" -> Source.TYPE;
          case "JMSDeliveryMode" -> Source.DELIVERY_MODE;
          case "JMSPriority" -> Source.PRIORITY;
          case "JMSTimestamp" -> Source.TIMESTAMP;
          case "JMSExpiration" -> Source.EXPIRATION;
          case "JMSDeliveryTime" -> Source.DELIVERY_TIME;
          case "JMSRedelivered" -> Source.REDELIVERED;
          case "JMSXDeliveryCount" -> Source.DELIVERY_COUNT;
          default -> Source.PROPERTY;
        };
    return new Identifier(name, source);
  }

  public String name() {
    return name.name();
  }

  /**
   * The key under which to index the message, or empty if it has no value for this identifier. It
   * is among an {@link Equality}'s hashes whenever the message matches that selector.
   */
  public OptionalLong hashOf(EncodedMessage message) {
    Object value = valueIn(message, 1);
    return value == null ? OptionalLong.empty() : OptionalLong.of(ValueHash.of(value));
  }

  @Nullable Object valueIn(EncodedMessage message, int deliveryCount) {
    return switch (source) {
      case PROPERTY -> message.property(name);
      case MESSAGE_ID -> message.messageId();
      case CORRELATION_ID -> message.correlationId();
      case TYPE -> message.type();
      case DELIVERY_MODE -> message.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
      case PRIORITY -> message.priority();
      case TIMESTAMP -> message.timestamp();
      case EXPIRATION -> message.expiration();
      case DELIVERY_TIME -> message.deliveryTime();
      case REDELIVERED -> deliveryCount > 1;
      case DELIVERY_COUNT -> deliveryCount;
    };
  }

  /** Whether the value is part of the stored message, so that an index of it stays true. */
  boolean isIndexable() {
    return source != Source.REDELIVERED && source != Source.DELIVERY_COUNT;
  }

  /** A guess at how few messages share a value: the higher, the fewer. */
  int selectivity() {
    return switch (source) {
      case MESSAGE_ID, CORRELATION_ID -> 3;
      case PROPERTY -> 2;
      case DELIVERY_MODE, PRIORITY -> 0;
      default -> 1;
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Identifier that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name();
  }
}
