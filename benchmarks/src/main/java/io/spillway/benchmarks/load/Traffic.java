package io.spillway.benchmarks.load;

import io.spillway.benchmarks.load.FlowSettings.Mode;
import io.spillway.benchmarks.load.FlowSettings.Route;
import io.spillway.benchmarks.load.Producers.Sender;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;

/** The JMS producers and consumers of a {@link Flow}. Each session is owned by one thread. */
final class Traffic {
  private static final long RECEIVE_MILLIS = 100;

  private final FlowSettings settings;
  private final Clients clients;
  private final LoadThreads threads;
  private final DeliveryCheck check;
  private final NumberedMessages numbered;
  private final List<Destination> destinations = new ArrayList<>();

  Traffic(FlowSettings settings, Clients clients, LoadThreads threads, DeliveryCheck check) {
    this.settings = settings;
    this.clients = clients;
    this.threads = threads;
    this.check = check;
    this.numbered = new NumberedMessages(settings.bodyBytes());
  }

  void start(Producers producers) throws JMSException {
    // Destinations are created once and shared, since Artemis asks its broker for each one.
    try (Session session = clients.session(false)) {
      for (int i = 0; i < settings.queues(); i++) {
        destinations.add(
            settings.route() == Route.TOPIC
                ? session.createTopic("flow")
                : session.createQueue("flow" + i));
      }
    }
    for (int i = 0; i < settings.consumers(); i++) {
      startConsumer(i, clients.session(settings.isTransacted()));
    }
    clients.start();
    for (int i = 0; i < settings.producers(); i++) {
      Session session = clients.session(settings.isTransacted());
      Sender sender =
          settings.mode() == Mode.RECONNECTING ? this::sendOnANewConnection : senderOn(session);
      producers.start(sender, settings.isTransacted() ? session::commit : () -> {});
    }
  }

  private Sender senderOn(Session session) throws JMSException {
    MessageProducer producer =
        session.createProducer(destinations.size() == 1 ? destinations.get(0) : null);
    if (settings.mode() == Mode.NON_PERSISTENT) {
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    }
    if (destinations.size() == 1) {
      return number -> producer.send(numbered.create(session, number));
    }
    return number ->
        producer.send(
            destinations.get(Math.floorMod(DeliveryCheck.hash(number), destinations.size())),
            numbered.create(session, number));
  }

  private void sendOnANewConnection(long number) throws JMSException {
    try (Connection connection = clients.factory().createConnection()) {
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      session.createProducer(destinations.get(0)).send(numbered.create(session, number));
    }
  }

  private void startConsumer(int index, Session session) throws JMSException {
    NumberedMessages.Checker checker = numbered.checker();
    if (settings.route() == Route.THOUSAND_QUEUES) {
      // One thread cannot wait in receive on many queues.
      for (int queue = index; queue < settings.queues(); queue += settings.consumers()) {
        session
            .createConsumer(destinations.get(queue))
            .setMessageListener(
                message ->
                    threads.run(
                        () -> check.received(1, DeliveryCheck.hash(checker.numberOf(message)))));
      }
    } else {
      MessageConsumer consumer =
          settings.route() == Route.TOPIC
              ? session.createDurableConsumer((Topic) destinations.get(0), "all")
              : session.createConsumer(destinations.get(0));
      threads.start("consumer-" + index, () -> consume(session, consumer, checker));
    }
  }

  private void consume(Session session, MessageConsumer consumer, NumberedMessages.Checker checker)
      throws JMSException {
    int batch = settings.isTransacted() ? FlowSettings.PER_COMMIT : 1;
    while (true) {
      int count = 0;
      long hashes = 0;
      for (; count < batch; count++) {
        Message message = consumer.receive(RECEIVE_MILLIS);
        if (message == null) {
          break;
        }
        hashes += DeliveryCheck.hash(checker.numberOf(message));
      }
      if (count > 0 && settings.isTransacted()) {
        session.commit();
      }
      check.received(count, hashes);
    }
  }
}
