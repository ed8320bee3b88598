package io.spillway.benchmarks.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Makes numbered messages, and checks them. Each has random bytes and three properties. */
final class NumberedMessages {
  static final int KIB = 1024;

  /** A body is a slice of the random bytes, which starts at one of this many offsets. */
  private static final int OFFSETS = 1 << 20;

  private static final long RECEIVE_MILLIS = 120_000;

  private final int bodyBytes;
  private final byte[] randomBytes;

  NumberedMessages(int bodyBytes) {
    this.bodyBytes = bodyBytes;
    this.randomBytes = new byte[OFFSETS + bodyBytes];
    new SplittableRandom(0).nextBytes(randomBytes);
  }

  Message create(Session session, long number) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.setLongProperty("number", number);
    message.setStringProperty("depot", "north");
    message.setBooleanProperty("fragile", number % 5 == 0);
    message.writeBytes(randomBytes, offsetOf(number), bodyBytes);
    return message;
  }

  byte[] body(long number) {
    return Arrays.copyOfRange(randomBytes, offsetOf(number), offsetOf(number) + bodyBytes);
  }

  /** Throws unless the array starts with the body that was sent. */
  void checkBody(long number, byte[] body, int length) {
    if (!Arrays.equals(
        body, 0, length, randomBytes, offsetOf(number), offsetOf(number) + bodyBytes)) {
      throw new IllegalStateException("The body of message " + number + " has changed.");
    }
  }

  /** Returns a checker for one consumer's thread. */
  Checker checker() {
    return new Checker();
  }

  private static int offsetOf(long number) {
    return (int) (number * 1031 % OFFSETS);
  }

  final class Checker {
    private final byte[] body = new byte[bodyBytes + 1];

    /** Returns a message's number, or throws if its body is not the one that was sent. */
    long numberOf(Message message) throws JMSException {
      long number = message.getLongProperty("number");
      int length = Math.max(0, ((BytesMessage) message).readBytes(body));
      checkBody(number, body, length);
      return number;
    }

    /** Receives a message, and throws unless it has the given number. */
    void expectNext(MessageConsumer consumer, long number) throws JMSException {
      expect(consumer.receive(RECEIVE_MILLIS), number);
    }

    /** Throws unless the message has the given number. */
    void expect(@Nullable Message message, long number) throws JMSException {
      if (message == null || numberOf(message) != number) {
        throw new IllegalStateException("Message " + number + " is missing or out of order.");
      }
    }
  }
}
