package io.spillway.client.message;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.nio.ByteBuffer;
import java.util.Enumeration;
import org.jspecify.annotations.Nullable;

/** Reads and writes another provider's messages, through the JMS interfaces alone. */
public final class ForeignMessages {
  private static final int CHUNK_BYTES = 8192;

  /** A longer body of bytes is not copied, but read while it is sent. */
  private static final int MAX_COPIED_BYTES = 4 << 20;

  private ForeignMessages() {}

  /** Copies what a sender decides: the body, the properties and three of the headers. */
  static SpillwayMessage copy(Message foreign) throws JMSException {
    SpillwayMessage copy = copyBody(foreign);
    copy.setJMSReplyTo(foreign.getJMSReplyTo());
    copy.setJMSType(foreign.getJMSType());
    copyCorrelationId(foreign, copy);
    for (Enumeration<?> names = foreign.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      copy.setObjectProperty(name, foreign.getObjectProperty(name));
    }
    return copy;
  }

  /** Gives the original the headers that its copy got when it was sent. */
  static void setSendHeaders(Message foreign, SpillwayMessage sent) throws JMSException {
    foreign.setJMSDestination(sent.getJMSDestination());
    foreign.setJMSDeliveryMode(sent.getJMSDeliveryMode());
    foreign.setJMSPriority(sent.getJMSPriority());
    foreign.setJMSMessageID(sent.getJMSMessageID());
    foreign.setJMSTimestamp(sent.getJMSTimestamp());
    foreign.setJMSExpiration(sent.getJMSExpiration());
    foreign.setJMSDeliveryTime(sent.getJMSDeliveryTime());
  }

  public static void copyCorrelationId(Message foreign, Message copy) throws JMSException {
    String id = foreign.getJMSCorrelationID();
    if (id != null) {
      copy.setJMSCorrelationID(id);
      return;
    }
    try {
      copy.setJMSCorrelationIDAsBytes(foreign.getJMSCorrelationIDAsBytes());
    } catch (UnsupportedOperationException optional) {
      copy.setJMSCorrelationID(null);
    }
  }

  public static SpillwayMessage copyBody(Message foreign) throws JMSException {
    if (foreign instanceof TextMessage text) {
      SpillwayTextMessage copy = new SpillwayTextMessage(null);
      copy.setText(text.getText());
      return copy;
    } else if (foreign instanceof BytesMessage bytes) {
      return copyBytes(bytes);
    } else if (foreign instanceof MapMessage map) {
      return copyMap(map);
    } else if (foreign instanceof StreamMessage stream) {
      return copyStream(stream);
    } else if (foreign instanceof ObjectMessage object) {
      SpillwayObjectMessage copy = new SpillwayObjectMessage(null, TrustedClasses.ALL);
      copy.setObject(object.getObject());
      return copy;
    }
    return new SpillwayMessage(null);
  }

  private static SpillwayMessage copyBytes(BytesMessage foreign) throws JMSException {
    SpillwayBytesMessage copy = new SpillwayBytesMessage(null);
    BodyStream stream = streamOf(foreign);
    if (stream != null) {
      copy.readFrom(stream.input());
      return copy;
    }
    byte[] chunk = new byte[CHUNK_BYTES];
    foreign.reset();
    for (int count = foreign.readBytes(chunk); count > 0; count = foreign.readBytes(chunk)) {
      copy.writeBytes(chunk, 0, count);
    }
    foreign.reset();
    return copy;
  }

  /** Returns the body as a stream if it is too long to copy, or else null. */
  static @Nullable BodyStream streamOf(Message foreign) throws JMSException {
    if (!(foreign instanceof BytesMessage bytes)) {
      return null;
    }
    bytes.reset();
    if (bytes.getBodyLength() <= MAX_COPIED_BYTES) {
      return null;
    }
    byte[] chunk = new byte[CHUNK_BYTES];
    return BodyStream.of(
        BodyStream.inputOf(
            position -> {
              int count = Math.max(0, bytes.readBytes(chunk));
              if (count == 0) {
                bytes.reset();
              }
              return ByteBuffer.wrap(chunk, 0, count);
            }));
  }

  private static SpillwayMessage copyMap(MapMessage foreign) throws JMSException {
    SpillwayMapMessage copy = new SpillwayMapMessage(null);
    for (Enumeration<?> names = foreign.getMapNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      copy.setObject(name, foreign.getObject(name));
    }
    return copy;
  }

  private static SpillwayMessage copyStream(StreamMessage foreign) throws JMSException {
    SpillwayStreamMessage copy = new SpillwayStreamMessage(null);
    foreign.reset();
    try {
      while (true) {
        copy.writeObject(foreign.readObject());
      }
    } catch (MessageEOFException end) {
      // The interface has no other way to find the end.
      foreign.reset();
      return copy;
    }
  }
}
