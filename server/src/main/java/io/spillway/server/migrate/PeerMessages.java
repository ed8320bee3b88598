package io.spillway.server.migrate;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** What ActiveMQ Classic's and Artemis's objects can tell beyond the JMS interfaces. */
final class PeerMessages {
  static final String CLASSIC = "org.apache.activemq.command.";
  static final String ARTEMIS = "org.apache.activemq.artemis.jms.client.";

  /** The largest body that any Spillway broker takes. */
  private static final int MAX_INFLATED_BYTES = 1 << 30;

  private PeerMessages() {}

  /**
   * What tells a message from the others of its queue, each time that it is delivered; or null.
   * Artemis's own number covers messages with no JMSMessageID, and copies that share one.
   */
  static @Nullable String identity(Message message) throws JMSException {
    Object own = JavaxBridge.unwrap(message);
    if (isOf(ARTEMIS, own)) {
      return call(call(own, "getCoreMessage"), "getMessageID")
          + "@"
          + message.getJMSTimestamp()
          + message.getJMSMessageID();
    }
    return message.getJMSMessageID();
  }

  /** Whether a message that JMS sees as having no body has one of the provider's own kind. */
  static boolean hidesABody(Message message) throws JMSException {
    Object own = JavaxBridge.unwrap(message);
    return own.getClass().getName().equals(CLASSIC + "ActiveMQBlobMessage")
        || (isOf(ARTEMIS, own) && (int) call(call(own, "getCoreMessage"), "getBodySize") > 0);
  }

  static boolean showsSerializedBytes(ObjectMessage message) {
    Object own = JavaxBridge.unwrap(message);
    return isOf(CLASSIC, own) || isOf(ARTEMIS, own);
  }

  /** The body as Java serialization wrote it, or null for none. Nothing is deserialized. */
  static byte @Nullable [] serializedBytes(ObjectMessage message) throws JMSException {
    Object own = JavaxBridge.unwrap(message);
    try {
      if (isOf(CLASSIC, own)) {
        return classicContent(own);
      }
      Field data = own.getClass().getDeclaredField("data");
      data.setAccessible(true);
      byte[] bytes = (byte[]) data.get(own);
      return bytes == null || bytes.length == 0 ? null : bytes;
    } catch (ReflectiveOperationException | IOException e) {
      throw unreadable(own, e);
    }
  }

  private static byte @Nullable [] classicContent(Object own)
      throws JMSException, IOException, ReflectiveOperationException {
    Object content = own.getClass().getMethod("getContent").invoke(own);
    if (content == null) {
      return null;
    }
    InputStream stored =
        new ByteArrayInputStream(
            (byte[]) call(content, "getData"),
            (int) call(content, "getOffset"),
            (int) call(content, "getLength"));
    try (InputStream in =
        (boolean) call(own, "isCompressed") ? new InflaterInputStream(stored) : stored) {
      return in.readNBytes(MAX_INFLATED_BYTES + 1);
    }
  }

  /** Whether a factory's sessions let go of a message on delivery, though they are transacted. */
  static boolean ignoresTransactions(ConnectionFactory factory) throws JMSException {
    Object own = JavaxBridge.unwrap(factory);
    return own.getClass().getName().equals("org.apache.activemq.ActiveMQXAConnectionFactory")
        || (isOf(ARTEMIS, own) && (boolean) call(own, "isPreAcknowledge"));
  }

  static boolean isOf(String provider, Object own) {
    return own.getClass().getName().startsWith(provider);
  }

  static Object call(Object target, String getter) throws JMSException {
    try {
      return target.getClass().getMethod(getter).invoke(target);
    } catch (ReflectiveOperationException e) {
      throw unreadable(target, e);
    }
  }

  static JMSException unreadable(Object target, Exception cause) {
    JMSException failure = new JMSException("Cannot read a " + target.getClass().getName() + ".");
    failure.initCause(cause);
    return failure;
  }
}
