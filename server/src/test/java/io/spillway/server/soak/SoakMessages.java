package io.spillway.server.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.spillway.client.ClientSession;
import io.spillway.server.StompClient;
import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Received;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Objects;

/** Makes messages that follow from their ids, and checks each one that is delivered. */
final class SoakMessages {
  static final String TOPIC = "events";
  static final List<String> SUBSCRIPTIONS = List.of("all", "mail");
  static final List<String> WORK_QUEUES = List.of("work.0", "work.1", "work.2");
  static final List<String> ORDERED_QUEUES = List.of("grouped", "exclusive");

  /** Only these can hold a message of over a megabyte. */
  static final List<String> LARGE_QUEUES = List.of("large", "DLQ");

  static final int MANY_QUEUES = 4000;
  private static final List<String> KINDS = List.of("mail", "sms", "push");

  private SoakMessages() {}

  static String kind(long id) {
    return KINDS.get((int) (id % KINDS.size()));
  }

  static MessageConsumer subscribe(Session session, String subscription) throws JMSException {
    return session.createSharedDurableConsumer(
        session.createTopic(TOPIC),
        subscription,
        subscription.equals("all") ? "" : "kind = 'mail'");
  }

  static Message create(Session session, long id, int size) throws JMSException {
    String word = word(id);
    boolean streamed = size > 64 << 10 && id % 2 == 0 && session instanceof ClientSession;
    Message message =
        streamed
            ? session.createBytesMessage()
            : session.createTextMessage(word.repeat(size / word.length()));
    message.setLongProperty("id", id);
    message.setIntProperty("words", size / word.length());
    message.setStringProperty("kind", kind(id));
    message.setJMSCorrelationID("c" + id % 100);
    return message;
  }

  /** Gives a message of bytes a new stream, since each send uses one up. */
  static Message withStream(Message message) throws JMSException {
    if (message instanceof BytesMessage) {
      String body = word(message.getLongProperty("id")).repeat(message.getIntProperty("words"));
      message.setObjectProperty(
          "JMS_AMQ_InputStream", new ByteArrayInputStream(body.getBytes(US_ASCII)));
    }
    return message;
  }

  static String word(long id) {
    return Long.toString(id, Character.MAX_RADIX) + " ";
  }

  /**
   * Checks a delivery, and says what the ledger is to record if it is acknowledged.
   *
   * @param source a queue or one of {@link #SUBSCRIPTIONS}
   * @param askedMillis the earliest that the broker can have handed it out, or 0 if that is not
   *     known
   */
  static Received check(Message message, String source, long askedMillis) throws JMSException {
    long id = message.getLongProperty("id");
    require(isWhole(message, id), id, "has another body");
    boolean letter = message.propertyExists("JMS_Spillway_DeadLetterReason");
    require(letter || message.getJMSDeliveryTime() <= System.currentTimeMillis(), id, "came early");
    require(
        message.getJMSExpiration() == 0 || message.getJMSExpiration() >= askedMillis,
        id,
        "came " + (askedMillis - message.getJMSExpiration()) + " ms after it had expired");
    String origin = message.getStringProperty("JMS_Spillway_OriginalSubscription");
    var copy = new Copy(id, SUBSCRIPTIONS.contains(source) ? source : Objects.toString(origin, ""));
    if (!ORDERED_QUEUES.contains(source)) {
      return new Received(copy, "");
    }
    // Nothing is moved to these, so no delivery count starts again.
    if (!message.getJMSRedelivered()) {
      new Event.FirstDelivery(copy).report();
    }
    return new Received(copy, message.getStringProperty("sequence"));
  }

  /** Checks a delivery from a work queue over STOMP. */
  static Received check(StompClient.Frame message) {
    long id = Long.parseLong(message.header("id"));
    require(
        isWhole(message.text(), id, Integer.parseInt(message.header("words"))),
        id,
        "has another body");
    String origin = message.header("JMS_Spillway_OriginalSubscription");
    return new Received(new Copy(id, Objects.toString(origin, "")), "");
  }

  private static boolean isWhole(Message message, long id) throws JMSException {
    String body =
        message instanceof BytesMessage
            ? new String(message.getBody(byte[].class), US_ASCII)
            : ((TextMessage) message).getText(); // Classic's client lacks getBody.
    return isWhole(body, id, message.getIntProperty("words"));
  }

  private static boolean isWhole(String body, long id, int words) {
    String word = word(id);
    return body.length() == words * word.length()
        && body.startsWith(word)
        && body.regionMatches(0, body, word.length(), body.length() - word.length());
  }

  static void require(boolean holds, long id, String otherwise) {
    if (!holds) {
      Event.Fault.of(new AssertionError("Message " + id + " " + otherwise + ".")).report();
    }
  }
}
