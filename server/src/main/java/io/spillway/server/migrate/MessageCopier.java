package io.spillway.server.migrate;

import io.spillway.client.message.Messages;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import io.spillway.message.PropertyName;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** Makes a Spillway message of another provider's. It needs no broker. */
final class MessageCopier {
  static final String ORIGINAL_ID = "JMS_Spillway_OriginalMessageID";
  static final String ORIGINAL_DUPLICATE_ID = "JMS_Spillway_OriginalDuplicateId";
  static final String ORIGINAL_TIMESTAMP = "JMS_Spillway_OriginalTimestamp";

  /** The first belongs to a delivery. The others have had their effect, and must not again. */
  private static final Set<String> SPENT =
      Set.of(
          "JMSXDeliveryCount",
          "AMQ_SCHEDULED_CRON",
          "AMQ_SCHEDULED_DELAY",
          "AMQ_SCHEDULED_PERIOD",
          "AMQ_SCHEDULED_REPEAT",
          "_AMQ_SCHED_DELIVERY");

  private final Messages messages = new Messages(List.of(), false);
  private final boolean mayDeserialize;

  MessageCopier(boolean mayDeserialize) {
    this.mayDeserialize = mayDeserialize;
  }

  Message copy(Message original) throws JMSException {
    Message copy = withBodyOf(original);
    copy.setJMSType(original.getJMSType());
    copy.setJMSReplyTo(original.getJMSReplyTo());
    copyCorrelationId(original, copy);
    for (Enumeration<?> names = original.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (!SPENT.contains(name)) {
        Object value = original.getObjectProperty(name);
        // JMS has no such properties, but Artemis's own clients and its broker set them.
        copy.setObjectProperty(
            // The source has accepted this message, so the target must not drop it as a repeat.
            name.equals(PropertyName.DUPLICATE_ID.name()) ? ORIGINAL_DUPLICATE_ID : name,
            value instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : value instanceof Character letter ? letter.toString() : value);
      }
    }
    if (original.getJMSMessageID() != null) {
      copy.setStringProperty(ORIGINAL_ID, original.getJMSMessageID());
    }
    copy.setLongProperty(ORIGINAL_TIMESTAMP, original.getJMSTimestamp());
    return copy;
  }

  private static void copyCorrelationId(Message original, Message copy) throws JMSException {
    copy.setJMSCorrelationID(original.getJMSCorrelationID());
    if (original.getJMSCorrelationID() == null) {
      try {
        copy.setJMSCorrelationIDAsBytes(original.getJMSCorrelationIDAsBytes());
      } catch (UnsupportedOperationException optional) {
        // This provider's ids are all text.
      }
    }
  }

  private Message withBodyOf(Message original) throws JMSException {
    if (original instanceof TextMessage text) {
      TextMessage copy = messages.createTextMessage();
      copy.setText(text.getText());
      return copy;
    } else if (original instanceof BytesMessage bytes) {
      return copyBytes(bytes);
    } else if (original instanceof MapMessage map) {
      return copyMap(map);
    } else if (original instanceof StreamMessage stream) {
      return copyStream(stream);
    } else if (original instanceof ObjectMessage object) {
      return copyObject(object);
    } else if (PeerMessages.hidesABody(original)) {
      throw new MessageFormatException("Its body is of none of the five kinds that JMS has.");
    }
    return messages.createMessage();
  }

  private Message copyBytes(BytesMessage original) throws JMSException {
    BytesMessage copy = messages.createBytesMessage();
    byte[] chunk = new byte[8192];
    for (int count = original.readBytes(chunk); count > 0; count = original.readBytes(chunk)) {
      copy.writeBytes(chunk, 0, count);
    }
    return copy;
  }

  private Message copyMap(MapMessage original) throws JMSException {
    MapMessage copy = messages.createMapMessage();
    for (Enumeration<?> names = original.getMapNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      copy.setObject(name, original.getObject(name));
    }
    return copy;
  }

  private Message copyStream(StreamMessage original) throws JMSException {
    StreamMessage copy = messages.createStreamMessage();
    try {
      while (true) {
        copy.writeObject(original.readObject());
      }
    } catch (MessageEOFException end) {
      return copy;
    }
  }

  private Message copyObject(ObjectMessage original) throws JMSException {
    if (PeerMessages.showsSerializedBytes(original)) {
      // Only a received message can hold bytes that were serialized elsewhere.
      Body body = Body.object(PeerMessages.serializedBytes(original));
      Message copy =
          messages.decode(new MessageBuilder(Address.queue("-")).body(body).build(), 0, null);
      copy.clearProperties();
      return copy;
    }
    if (!mayDeserialize) {
      throw new MessageFormatException(
          "It is an ObjectMessage, which this provider gives only by deserializing it. If you trust"
              + " its senders, add --deserialize, and their classes to --jars.");
    }
    ObjectMessage copy = messages.createObjectMessage();
    copy.setObject(original.getObject());
    return copy;
  }
}
