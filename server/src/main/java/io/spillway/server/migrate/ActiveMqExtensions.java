package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import io.spillway.config.DestinationPattern;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Reads, by reflection, what ActiveMQ Classic and Artemis offer beyond the JMS interfaces. */
final class ActiveMqExtensions {
  private static final String CLASSIC = "org.apache.activemq.command.";
  private static final String ARTEMIS = "org.apache.activemq.artemis.jms.client.";

  /** The largest body that any Spillway broker takes. */
  private static final int MAX_INFLATED_BYTES = 1 << 30;

  /** Classic's default {@code maxBrowsePageSize}, at which a browser can end without a word. */
  static final int CLASSIC_BROWSE_LIMIT = 400;

  /** Classic's default {@code maxPageSize}: how far into a queue it looks for a selector. */
  static final int CLASSIC_PAGE_SIZE = 200;

  private ActiveMqExtensions() {}

  /**
   * Returns an id that is unique in the message's queue and the same at each delivery, or null.
   * Artemis's internal id also covers messages with no JMSMessageID, and copies that share one.
   */
  static @Nullable String identity(Message message) throws JMSException {
    Object unwrapped = JavaxBridge.unwrap(message);
    if (isOf(ARTEMIS, unwrapped)) {
      Object internalId = call(call(unwrapped, "getCoreMessage"), "getMessageID");
      return internalId + "@" + message.getJMSTimestamp() + message.getJMSMessageID();
    }
    return message.getJMSMessageID();
  }

  /** Whether a message that JMS sees as having no body has one of the provider's own kind. */
  static boolean hidesABody(Message message) throws JMSException {
    Object unwrapped = JavaxBridge.unwrap(message);
    return unwrapped.getClass().getName().equals(CLASSIC + "ActiveMQBlobMessage")
        || (isOf(ARTEMIS, unwrapped)
            && (int) call(call(unwrapped, "getCoreMessage"), "getBodySize") > 0);
  }

  static boolean showsSerializedBytes(ObjectMessage message) {
    Object unwrapped = JavaxBridge.unwrap(message);
    return isOf(CLASSIC, unwrapped) || isOf(ARTEMIS, unwrapped);
  }

  /** The body as Java serialization wrote it, or null for none. Nothing is deserialized. */
  static byte @Nullable [] serializedBytes(ObjectMessage message) throws JMSException {
    Object unwrapped = JavaxBridge.unwrap(message);
    try {
      if (isOf(CLASSIC, unwrapped)) {
        return classicContent(unwrapped);
      }
      Field data = unwrapped.getClass().getDeclaredField("data");
      data.setAccessible(true);
      byte[] bytes = (byte[]) data.get(unwrapped);
      return bytes == null || bytes.length == 0 ? null : bytes;
    } catch (ReflectiveOperationException | IOException e) {
      throw unreadable(unwrapped, e);
    }
  }

  private static byte @Nullable [] classicContent(Object unwrapped)
      throws JMSException, IOException, ReflectiveOperationException {
    Object content = unwrapped.getClass().getMethod("getContent").invoke(unwrapped);
    if (content == null) {
      return null;
    }
    InputStream stored =
        new ByteArrayInputStream(
            (byte[]) call(content, "getData"),
            (int) call(content, "getOffset"),
            (int) call(content, "getLength"));
    try (InputStream in =
        (boolean) call(unwrapped, "isCompressed") ? new InflaterInputStream(stored) : stored) {
      return in.readNBytes(MAX_INFLATED_BYTES + 1);
    }
  }

  /** Whether a factory's sessions acknowledge on delivery, even when they are transacted. */
  static boolean ignoresTransactions(ConnectionFactory factory) throws JMSException {
    Object unwrapped = JavaxBridge.unwrap(factory);
    return unwrapped.getClass().getName().equals("org.apache.activemq.ActiveMQXAConnectionFactory")
        || (isOf(ARTEMIS, unwrapped) && (boolean) call(unwrapped, "isPreAcknowledge"));
  }

  static boolean isClassic(Connection connection) {
    return isOf("org.apache.activemq.ActiveMQ", JavaxBridge.unwrap(connection));
  }

  static boolean isArtemis(Connection connection) {
    return isOf(ARTEMIS, JavaxBridge.unwrap(connection));
  }

  static boolean isClassic(Queue queue) {
    return isOf(CLASSIC, JavaxBridge.unwrap(queue));
  }

  /** Whether the name is a wildcard or a list, so that a consumer would mix several queues. */
  static boolean standsForSeveral(Queue queue) throws JMSException {
    String name = queue.getQueueName();
    if (isOf(ARTEMIS, JavaxBridge.unwrap(queue))) {
      return DestinationPattern.isWildcard(name);
    }
    return name.contains(",")
        || DestinationPattern.isWildcard(isClassic(queue) ? name.replace('#', '_') : name);
  }

  /**
   * Returns all that the queue holds, with the delayed and unacknowledged messages that no browser
   * shows. Only Artemis tells a client that.
   */
  static OptionalLong depth(Session session, Queue queue) throws JMSException {
    if (!isOf(ARTEMIS, JavaxBridge.unwrap(session))) {
      return OptionalLong.empty();
    }
    Object core = call(JavaxBridge.unwrap(session), "getCoreSession");
    Object name = call(JavaxBridge.unwrap(queue), "getSimpleAddress");
    return OptionalLong.of((long) call(call(core, "queueQuery", name), "getMessageCount"));
  }

  private static boolean isOf(String provider, Object unwrapped) {
    return unwrapped.getClass().getName().startsWith(provider);
  }

  static Object call(Object target, String method, Object... arguments) throws JMSException {
    return requireNonNull(callOrNull(target, method, arguments));
  }

  static @Nullable Object callOrNull(Object target, String method, Object... arguments)
      throws JMSException {
    Class<?>[] types = Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new);
    try {
      return target.getClass().getMethod(method, types).invoke(target, arguments);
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
