package io.spillway.selector;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.PropertyName;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A header or a property that a selector refers to. Equal to any other of the same name. */
public final class Identifier {
  /** Where a value comes from, and the names that refer to it. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private enum Source {
    PROPERTY,
    MESSAGE_ID("JMSMessageID", "AMQUserID"),
    CORRELATION_ID("JMSCorrelationID"),
    TYPE("JMSType"),
    DELIVERY_MODE("JMSDeliveryMode"),
    PRIORITY("JMSPriority", "AMQPriority"),
    TIMESTAMP("JMSTimestamp", "AMQTimestamp"),
    EXPIRATION("JMSExpiration", "AMQExpiration"),
    DELIVERY_TIME("JMSDeliveryTime"),
    REDELIVERED("JMSRedelivered"),
    DELIVERY_COUNT("JMSXDeliveryCount"),
    DESTINATION("JMSDestination"),
    REPLY_TO("JMSReplyTo"),
    GROUP_ID("_AMQ_GROUP_ID"),
    DURABLE("AMQDurable"),
    SIZE("AMQSize");

    private final List<String> names;

    Source(String... names) {
      this.names = List.of(names);
    }
  }

  private final PropertyName name;
  private final Source source;

  private Identifier(String name, Source source) {
    this.name = PropertyName.of(name);
    this.source = source;
  }

  /** Looks up a name. Those that start with AMQ or _AMQ are accepted as in Artemis. */
  public static Identifier of(String name) {
    for (Source source : Source.values()) {
      if (source.names.contains(name)) {
        return new Identifier(name, source);
      }
    }
    return new Identifier(name, Source.PROPERTY);
  }

  public String name() {
    return name.name();
  }

  /**
   * The key under which to index the message, or empty if it has no value for this identifier. It
   * is among an {@link Equality}'s hashes whenever the message matches that selector.
   */
  public OptionalLong hashOf(EncodedMessage message) {
    Object value = valueIn(message);
    return value == null ? OptionalLong.empty() : OptionalLong.of(ValueHash.of(value));
  }

  /** Returns its value in a message that has yet to be delivered; null if it has none. */
  public @Nullable Object valueIn(EncodedMessage message) {
    return valueIn(message, 1);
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
      case SIZE -> message.fullSize();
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
    return other instanceof Identifier that && name().equals(that.name());
  }

  @Override
  public int hashCode() {
    return name().hashCode();
  }

  @Override
  public String toString() {
    return name();
  }
}
