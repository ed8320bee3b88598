package io.spillway.selector;

import io.spillway.message.Address;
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
    DELIVERY_COUNT,
    DESTINATION,
    REPLY_TO,
    GROUP_ID,
    DURABLE,
    SIZE
  }

  private final PropertyName name;
  private final Source source;

  private Identifier(String name, Source source) {
    this.name = PropertyName.of(name);
    this.source = source;
  }

  /** Looks up a name. Those that start with AMQ or _AMQ are accepted as in Artemis. */
  public static Identifier of(String name) {
    Source source =
        switch (name) {
          case "JMSMessageID", "AMQUserID" -> Source.MESSAGE_ID;
          case "JMSCorrelationID" -> Source.CORRELATION_ID;
          case "JMSType" -> Source.TYPE;
          case "JMSDeliveryMode" -> Source.DELIVERY_MODE;
          case "JMSPriority", "AMQPriority" -> Source.PRIORITY;
          case "JMSTimestamp", "AMQTimestamp" -> Source.TIMESTAMP;
          case "JMSExpiration", "AMQExpiration" -> Source.EXPIRATION;
          case "JMSDeliveryTime" -> Source.DELIVERY_TIME;
          case "JMSRedelivered" -> Source.REDELIVERED;
          case "JMSXDeliveryCount" -> Source.DELIVERY_COUNT;
          case "JMSDestination" -> Source.DESTINATION;
          case "JMSReplyTo" -> Source.REPLY_TO;
          case "_AMQ_GROUP_ID" -> Source.GROUP_ID;
          case "AMQDurable" -> Source.DURABLE;
          case "AMQSize" -> Source.SIZE;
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
      case DESTINATION -> asText(message.destination());
      case REPLY_TO -> asText(message.replyTo());
      case GROUP_ID -> groupOf(message);
      case DURABLE -> message.persistent() ? "DURABLE" : "NON_DURABLE";
      case SIZE -> message.size();
    };
  }

  /** A stored message may have Artemis's name for its group as a plain property. */
  private @Nullable Object groupOf(EncodedMessage message) {
    String group = message.groupId();
    return group != null ? group : message.property(name);
  }

  private static @Nullable String asText(@Nullable Address address) {
    return address == null ? null : address.kind().scheme() + address.name();
  }

  /** Whether the value is part of the stored message, so that an index of it stays true. */
  boolean isIndexable() {
    return source != Source.REDELIVERED && source != Source.DELIVERY_COUNT;
  }

  /** A guess at how few messages share a value: the higher, the fewer. */
  int selectivity() {
    return switch (source) {
      case MESSAGE_ID, CORRELATION_ID -> 3;
      case PROPERTY, GROUP_ID -> 2;
      case DELIVERY_MODE, DURABLE, PRIORITY, DESTINATION -> 0;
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
