package io.spillway.interop.calls;

import static io.spillway.interop.calls.Client.next;
import static org.awaitility.Awaitility.await;

import io.spillway.interop.calls.Cases.Case;
import io.spillway.interop.calls.Cases.Model;
import io.spillway.interop.calls.Cases.Query;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of the manual's "What behaves differently" that a few calls can show. */
final class DefaultCases {
  record Row(Case calls, String classic, String artemis, String ours) {}

  private DefaultCases() {}

  static List<Row> table() {
    return List.of(
        row("dead letters", DefaultCases::deadLetter, "7, ActiveMQ.DLQ", "10, DLQ", "10, DLQ"),
        row("expired messages", DefaultCases::expiry, "ActiveMQ.DLQ", "ExpiryQueue", "ExpiryQueue"),
        row("a producer's delay", DefaultCases::delay, "UnsupportedOperationException", "1", "1"),
        row("priority", DefaultCases::firstOfTwoPriorities, "1", "9", "9"));
  }

  private static Row row(String name, Query calls, String classic, String artemis, String ours) {
    return new Row(new Case(name, Model.EITHER, calls), classic, artemis, ours);
  }

  private static String deadLetter(Client client) throws JMSException {
    client.send(client.queue, client.name);
    Session session = client.connection.createSession(true, Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(client.queue);
    int deliveries = 0;
    String resting = null;
    for (int polls = 0; resting == null && polls < 200; polls++) {
      if (consumer.receive(250) != null) {
        deliveries++;
        session.rollback();
      } else {
        resting = restingPlace(client);
      }
    }
    return deliveries + ", " + resting;
  }

  private static @Nullable String expiry(Client client) throws JMSException {
    MessageProducer producer = client.session.createProducer(client.queue);
    producer.send(client.session.createTextMessage(client.name), DeliveryMode.PERSISTENT, 4, 1);
    long expired = System.currentTimeMillis() + 2;
    await().until(() -> System.currentTimeMillis() > expired);
    // A peer notices at once only when a consumer comes to the message.
    client.send(client.queue, "alive");
    client.receive(client.queue);
    return await()
        .atMost(Duration.ofSeconds(40))
        .until(() -> restingPlace(client), Objects::nonNull);
  }

  private static @Nullable String restingPlace(Client client) throws JMSException {
    for (String queue : List.of("ActiveMQ.DLQ", "DLQ", "ExpiryQueue")) {
      if (client.browse(client.session.createQueue(queue), null).contains(client.name)) {
        return queue;
      }
    }
    return null;
  }

  private static long delay(Client client) throws JMSException {
    MessageProducer producer = client.session.createProducer(client.queue);
    producer.setDeliveryDelay(1);
    return producer.getDeliveryDelay();
  }

  private static int firstOfTwoPriorities(Client client) throws JMSException {
    MessageProducer producer = client.session.createProducer(client.queue);
    producer.send(client.session.createMessage(), DeliveryMode.PERSISTENT, 1, 0);
    producer.send(client.session.createMessage(), DeliveryMode.PERSISTENT, 9, 0);
    return next(client.session.createConsumer(client.queue)).getJMSPriority();
  }
}
