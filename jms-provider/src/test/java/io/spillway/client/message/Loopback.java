package io.spillway.client.message;

import io.spillway.client.destination.SpillwayQueue;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.List;

/** Sends and receives messages with nothing but the encoding in between. */
final class Loopback {
  static final long NOW = 1_000_000;
  static final Queue QUEUE = new SpillwayQueue("orders");
  static final SendOptions DEFAULTS =
      new SendOptions(DeliveryMode.PERSISTENT, 4, 0, 0, false, false);
  static final Messages MESSAGES = new Messages(List.of(), false);

  private Loopback() {}

  static EncodedMessage send(Message message, SendOptions options) throws JMSException {
    return EncodedMessage.parse(
        MESSAGES.encodeForSend(message, QUEUE, Address.queue("orders"), options, NOW).bytes());
  }

  static EncodedMessage send(Message message) throws JMSException {
    return send(message, DEFAULTS);
  }

  @SuppressWarnings("unchecked")
  static <M extends Message> M passed(M message) throws JMSException {
    return (M) MESSAGES.decode(send(message), 1, null);
  }
}
