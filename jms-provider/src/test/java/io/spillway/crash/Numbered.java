package io.spillway.crash;

import static org.assertj.core.api.Assertions.fail;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Messages whose whole body follows from their number, so that each can be checked by itself. */
final class Numbered {
  static final int SMALL = 16;
  static final int KIB = 1 << 10;
  static final long MIB = 1 << 20;

  private Numbered() {}

  static Message message(Session session, long number, int size) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body(number, size));
    return message;
  }

  /** Returns the number of a message, having checked every byte of its body. */
  static long of(Message message) throws JMSException {
    byte[] body = message.getBody(byte[].class);
    long number = ByteBuffer.wrap(body).getLong();
    if (!Arrays.equals(body, body(number, body.length))) {
      fail("The body of message %d is damaged", number);
    }
    return number;
  }

  /** Receives the messages from one number up to another, which must all be there, in order. */
  static void expect(MessageConsumer consumer, long from, long to) throws JMSException {
    for (long expected = from; expected < to; expected++) {
      Message message = consumer.receiveNoWait();
      if (message == null || of(message) != expected) {
        fail("Expected message %d, but got %s", expected, message == null ? "none" : of(message));
      }
    }
  }

  static List<Long> drain(MessageConsumer consumer) throws JMSException {
    List<Long> numbers = new ArrayList<>();
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      numbers.add(of(next));
    }
    return numbers;
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  private static byte[] body(long number, int size) {
    byte[] body = new byte[size];
    Arrays.fill(body, (byte) number);
    ByteBuffer.wrap(body).putLong(number);
    return body;
  }
}
