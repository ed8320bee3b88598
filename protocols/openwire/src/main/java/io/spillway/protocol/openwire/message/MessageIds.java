package io.spillway.protocol.openwire.message;

import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * Gives a stored message the id that a Classic client needs: a producer and a number. A failover
 * client discards a message whose producer and number it has seen, so no two messages may share
 * them, and a message that is delivered again should keep them.
 */
final class MessageIds {
  /** Other brokers' ids are far shorter, and a client sends the id back in each acknowledgement. */
  private static final int MAX_LENGTH = 500;

  private static final int MAX_DIGITS = 18;
  private static final String ANONYMOUS = "ID:" + UUID.randomUUID();
  private static final AtomicLong ANONYMOUS_COUNT = new AtomicLong();

  private MessageIds() {}

  static MessageId of(EncodedMessage message) {
    CompactId compact = message.compactId();
    if (compact != null) {
      return withText(CompactId.prefix(compact.origin()), compact.sequence(), compact.toString());
    }
    String text = message.messageId();
    if (text == null || text.length() > MAX_LENGTH) {
      return new MessageId(producer(ANONYMOUS, 0, 0), ANONYMOUS_COUNT.incrementAndGet());
    }
    MessageId classic = parse(text);
    return classic != null ? classic : withText(text, 0, text);
  }

  /** Returns an id that reads the same, and that a client takes for another with each key. */
  static MessageId distinct(MessageId id, long key) {
    var copy = withText(id.getProducerId().getConnectionId(), 0, id.toString());
    copy.getProducerId().setValue(key);
    copy.setBrokerSequenceId(id.getBrokerSequenceId());
    return copy;
  }

  /** Reads {@code connection:session:producer:sequence}; null if the text has another form. */
  private static @Nullable MessageId parse(String text) {
    int third = text.lastIndexOf(':');
    int second = text.lastIndexOf(':', third - 1);
    int first = text.lastIndexOf(':', second - 1);
    if (first < 0) {
      return null;
    }
    long session = number(text, first + 1, second);
    long producer = number(text, second + 1, third);
    long sequence = number(text, third + 1, text.length());
    return (session | producer | sequence) < 0
        ? null
        : new MessageId(producer(text.substring(0, first), session, producer), sequence);
  }

  /** Returns -1 unless the digits would be written the same way again. */
  private static long number(String text, int start, int end) {
    int digits = end - start;
    if (digits == 0 || digits > MAX_DIGITS || (digits > 1 && text.charAt(start) == '0')) {
      return -1;
    }
    long number = 0;
    for (int at = start; at < end; at++) {
      int digit = text.charAt(at) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = 10 * number + digit;
    }
    return number;
  }

  private static MessageId withText(String origin, long sequence, String text) {
    var id = new MessageId(producer(origin, 0, 0), sequence);
    id.setTextView(text);
    return id;
  }

  private static ProducerId producer(String connection, long session, long number) {
    var id = new ProducerId();
    id.setConnectionId(connection);
    id.setSessionId(session);
    id.setValue(number);
    return id;
  }
}
