package io.spillway.benchmarks.load;

import io.spillway.benchmarks.load.FlowSettings.Mode;
import io.spillway.benchmarks.load.FlowSettings.Route;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;

/** The producers and consumers of a {@link Flow}. Each session is owned by one thread. */
final class Traffic {
  // Producers wait at these bounds, so that a flow does not turn into a backlog.
  private static final int MAX_MESSAGES_IN_FLIGHT = 10_000;
  private static final int MAX_BYTES_IN_FLIGHT = 16 << 20;
  private static final long PAUSE_NANOS = 100_000;

  /** Non-persistent sends are counted in batches, so that counting does not slow them. */
  private static final int NON_PERSISTENT_BATCH = 32;

  private static final long RECEIVE_MILLIS = 100;
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final FlowSettings settings;
  private final Clients clients;
  private final LoadThreads threads;
  private final DeliveryCheck check;
  private final NumberedMessages numbered;
  private final List<Thread> producers = new ArrayList<>();
  private final List<Destination> destinations = new ArrayList<>();
  private volatile boolean finishing;

  private interface Sender {
    void send(long number) throws JMSException;
  }

  Traffic(FlowSettings settings, Clients clients, LoadThreads threads, DeliveryCheck check) {
    this.settings = settings;
    this.clients = clients;
    this.threads = threads;
    this.check = check;
    this.numbered = new NumberedMessages(settings.bodyBytes());
  }

  void start() throws JMSException {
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
      int first = i;
      Session session = clients.session(settings.isTransacted());
      Sender sender =
          settings.mode() == Mode.RECONNECTING ? this::sendOnANewConnection : senderOn(session);
      producers.add(threads.start("producer-" + i, () -> produce(session, sender, first)));
    }
  }

  /** Stops sending, waits for every delivery, then waits a little longer to catch duplicates. */
  void finish() throws InterruptedException, ExecutionException {
    finishing = true;
    if (!threads.await(() -> producers.stream().noneMatch(Thread::isAlive), TIMEOUT)) {
      throw new IllegalStateException("A send has not returned within " + TIMEOUT + ".");
    }
    if (threads.await(() -> check.inFlight() <= 0, TIMEOUT)) {
      threads.sleep(Duration.ofMillis(3 * RECEIVE_MILLIS));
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

  private void produce(Session session, Sender sender, long firstNumber) throws JMSException {
    int window = Math.min(MAX_MESSAGES_IN_FLIGHT, MAX_BYTES_IN_FLIGHT / settings.bodyBytes());
    int batch =
        switch (settings.mode()) {
          case SYNCED, RECONNECTING -> 1;
          case TRANSACTED -> FlowSettings.PER_COMMIT;
          case NON_PERSISTENT -> NON_PERSISTENT_BATCH;
        };
    for (long number = firstNumber; !finishing; ) {
      if (check.inFlight() >= window) {
        LockSupport.parkNanos(PAUSE_NANOS);
        continue;
      }
      long hashes = 0;
      for (int i = 0; i < batch; i++, number += settings.producers()) {
        sender.send(number);
        hashes += DeliveryCheck.hash(number);
      }
      if (settings.isTransacted()) {
        session.commit();
      }
      check.sent(batch, hashes);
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
