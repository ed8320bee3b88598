package io.spillway.server.migrate;

import io.spillway.client.message.ForeignMessages;
import io.spillway.client.message.Messages;
import io.spillway.client.message.SpillwayMessage;
import io.spillway.client.message.StreamProperties;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import io.spillway.message.PropertyName;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** Converts another provider's message to a Spillway message. It needs no broker. */
final class MessageCopier {
  static final String ORIGINAL_ID = "JMS_Spillway_OriginalMessageID";
  static final String ORIGINAL_DUPLICATE_ID = "JMS_Spillway_OriginalDuplicateId";
  static final String ORIGINAL_TIMESTAMP = "JMS_Spillway_OriginalTimestamp";

  static final String DELIVERY_TIME = "_AMQ_SCHED_DELIVERY";
  private static final String MOVES = "JMS_Spillway_Migrations";

  /** No honest message changes brokers so often. */
  private static final int MAX_MOVES = 16;

  /** The delivery count, and scheduling properties, which must not take effect a second time. */
  private static final Set<String> DROPPED_PROPERTIES =
      Set.of(
          "JMSXDeliveryCount",
          "AMQ_SCHEDULED_CRON",
          "AMQ_SCHEDULED_DELAY",
          "AMQ_SCHEDULED_PERIOD",
          "AMQ_SCHEDULED_REPEAT",
          DELIVERY_TIME);

  private final Messages messages = new Messages(List.of(), false);
  private final boolean mayDeserialize;

  MessageCopier(boolean mayDeserialize) {
    this.mayDeserialize = mayDeserialize;
  }

  Message copy(Message original) throws JMSException {
    Message copy = withBodyOf(original);
    copy.setJMSType(original.getJMSType());
    copy.setJMSReplyTo(original.getJMSReplyTo());
    ForeignMessages.copyCorrelationId(original, copy);
    for (Enumeration<?> names = original.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (!DROPPED_PROPERTIES.contains(name)) {
        Object value = original.getObjectProperty(name);
        // JMS has no byte[] or char properties, but Artemis sets them.
        copy.setObjectProperty(
            // The source has accepted this message, so the target must not drop it as a repeat.
            name.equals(PropertyName.DUPLICATE_ID.name()) ? ORIGINAL_DUPLICATE_ID : name,
            value instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : value instanceof Character letter ? letter.toString() : value);
      }
    }
    // Artemis has given it up before its time, because it was asked to.
    if (original.getObjectProperty(DELIVERY_TIME) instanceof Long due
        && due > System.currentTimeMillis()) {
      copy.setLongProperty(DELIVERY_TIME, due);
    }
    if (original.propertyExists(ORIGINAL_TIMESTAMP)) {
      countMove(copy);
    }
    if (original.getJMSMessageID() != null) {
      copy.setStringProperty(ORIGINAL_ID, original.getJMSMessageID());
    }
    copy.setLongProperty(ORIGINAL_TIMESTAMP, original.getJMSTimestamp());
    return copy;
  }

  private static void countMove(Message copy) throws JMSException {
    int moves = copy.getObjectProperty(MOVES) instanceof Integer earlier ? earlier : 1;
    if (moves >= MAX_MOVES) {
      throw new MessageFormatException(
          "It has been moved %s times, so something sends it back to the source. Stop that loop."
              .formatted(moves));
    }
    copy.setIntProperty(MOVES, moves + 1);
  }

  private Message withBodyOf(Message original) throws JMSException {
    if (original instanceof ObjectMessage object) {
      if (ActiveMqExtensions.showsSerializedBytes(object)) {
        return withSerializedBytes(object);
      }
      if (!mayDeserialize) {
        throw new MessageFormatException(
            "It is an ObjectMessage, which this provider gives only by deserializing it. If you trust"
                + " its senders, add --deserialize, and their classes to --jars.");
      }
    }
    if (ArtemisLargeBody.isIn(original)) {
      Message streamed = messages.createBytesMessage();
      streamed.setObjectProperty(StreamProperties.INPUT_STREAM, new ArtemisLargeBody(original));
      return streamed;
    }
    Message copy = ForeignMessages.copyBody(original);
    if (copy.getClass() == SpillwayMessage.class && ActiveMqExtensions.hidesABody(original)) {
      throw new MessageFormatException("Its body is of none of the five kinds that JMS has.");
    }
    return copy;
  }

  /** Builds a received message, since only that kind can hold bytes serialized elsewhere. */
  private Message withSerializedBytes(ObjectMessage original) throws JMSException {
    Body body = Body.object(ActiveMqExtensions.serializedBytes(original));
    Message copy =
        messages.decode(new MessageBuilder(Address.queue("-")).body(body).build(), 0, null);
    copy.clearProperties();
    return copy;
  }
}
