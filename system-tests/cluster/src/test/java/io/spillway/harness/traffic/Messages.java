package io.spillway.harness.traffic;

import io.spillway.harness.history.MessageId;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Makes messages whose bodies follow from their ids, so that any receiver can check them. */
final class Messages {
  private Messages() {}

  static Message create(Session session, MessageId id, int size) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.setStringProperty("stream", id.stream());
    message.setLongProperty("number", id.number());
    message.setIntProperty("size", size);
    message.writeBytes(body(id, size));
    return message;
  }

  static MessageId idOf(Message message) throws JMSException {
    return new MessageId(message.getStringProperty("stream"), message.getLongProperty("number"));
  }

  static boolean isIntact(Message message) throws JMSException {
    return Arrays.equals(
        message.getBody(byte[].class), body(idOf(message), message.getIntProperty("size")));
  }

  private static byte[] body(MessageId id, int size) {
    byte[] body = new byte[size];
    new SplittableRandom(id.hashCode()).nextBytes(body);
    return body;
  }
}
