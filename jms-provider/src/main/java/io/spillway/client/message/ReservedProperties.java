package io.spillway.client.message;

import io.spillway.client.destination.Destinations;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The property names that ActiveMQ Classic or Artemis read as a header or as another property.
 * Bridges and mappers that treat every header as a property depend on them.
 */
final class ReservedProperties {
  private static final String GROUP_ID = "JMSXGroupID";
  private static final String GROUP_SEQUENCE = "JMSXGroupSeq";
  private static final String ARTEMIS_GROUP_ID = "_AMQ_GROUP_ID";
  private static final String ARTEMIS_GROUP_SEQUENCE = "_AMQ_GROUP_SEQUENCE";

  private ReservedProperties() {}

  /** Sets a checked property, or the header or other property that its name stands for. */
  static void set(SpillwayMessage message, String name, @Nullable Object value)
      throws JMSException {
    MessageProperties properties = message.properties();
    switch (name) {
      case "JMSCorrelationID" -> {
        if (value != null) {
          message.setJMSCorrelationID(value.toString());
        }
      }
      case "JMSType" -> message.setJMSType(Objects.toString(value, message.getJMSType()));
      case "JMSReplyTo" -> {
        if (value != null) {
          message.setJMSReplyTo(replyTo(value.toString()));
        }
      }
      case "JMSPriority", "JMSDeliveryMode", "JMSExpiration" -> {
        // A send overwrites these headers, so the value also travels as a property, as in Artemis.
        setSendTimeHeader(message.headers(), name, String.valueOf(value));
        properties.put(name, value);
      }
      case GROUP_ID, ARTEMIS_GROUP_ID -> properties.put(GROUP_ID, Objects.toString(value, null));
      case GROUP_SEQUENCE, ARTEMIS_GROUP_SEQUENCE -> properties.put(GROUP_SEQUENCE, asInt(value));
      default -> properties.put(name, value);
    }
  }

  /** Returns what a name stands for when no property has it, or null. */
  static @Nullable Object get(SpillwayMessage message, String name) {
    return switch (name) {
      case "JMSCorrelationID" -> message.getJMSCorrelationID();
      case "JMSType" -> message.getJMSType();
      case "JMSMessageID" -> message.getJMSMessageID();
      case "JMSReplyTo" -> Objects.toString(message.getJMSReplyTo(), null);
      case "JMSDestination" -> Objects.toString(message.getJMSDestination(), null);
      case "JMSPriority" -> message.getJMSPriority();
      case "JMSTimestamp" -> message.getJMSTimestamp();
      case "JMSExpiration" -> message.getJMSExpiration();
      case "JMSRedelivered" -> message.getJMSRedelivered();
      case "JMSDeliveryMode" ->
          message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT ? "PERSISTENT" : "NON_PERSISTENT";
      case ARTEMIS_GROUP_ID -> message.properties().get(GROUP_ID);
      case ARTEMIS_GROUP_SEQUENCE -> message.properties().get(GROUP_SEQUENCE);
      default -> null;
    };
  }

  /**
   * Whether a property stands for a header or steers the broker, and so cannot be a map or list.
   */
  static boolean needsSimpleValue(String name) {
    // The specification leaves names that start with JMS_ to providers, which may nest values
    // there.
    return (name.startsWith("JMS") && !name.startsWith("JMS_"))
        || name.startsWith("_AMQ_")
        || name.startsWith("AMQ_");
  }

  /** Whether a property reads as 0 while it does not exist. */
  static boolean isCounter(String name) {
    return name.equals(GROUP_SEQUENCE) || name.equals(MessageProperties.DELIVERY_COUNT);
  }

  private static Destination replyTo(String text) throws MessageFormatException {
    if (text.isEmpty()) {
      throw new MessageFormatException("Property 'JMSReplyTo' must name a destination.");
    }
    return Destinations.parse(text);
  }

  private static void setSendTimeHeader(Headers headers, String name, String value) {
    if (name.equals("JMSDeliveryMode")) {
      if (value.matches("(?i)2|true|PERSISTENT")) {
        headers.deliveryMode = DeliveryMode.PERSISTENT;
      } else if (value.matches("(?i)1|false|NON_PERSISTENT")) {
        headers.deliveryMode = DeliveryMode.NON_PERSISTENT;
      }
    } else if (name.equals("JMSPriority") && value.matches("\\d")) {
      headers.priority = Integer.parseInt(value);
    } else if (name.equals("JMSExpiration") && value.matches("\\d{1,18}")) {
      headers.expiration = Long.parseLong(value);
    }
  }

  /** The broker closes a group only on a number, so the text "-1" must become one. */
  private static @Nullable Object asInt(@Nullable Object value) {
    if (value == null || value instanceof Integer) {
      return value;
    }
    try {
      return Integer.valueOf(value.toString());
    } catch (NumberFormatException notAnInt) {
      return value;
    }
  }
}
