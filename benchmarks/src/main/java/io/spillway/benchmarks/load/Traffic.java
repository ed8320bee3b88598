package io.spillway.benchmarks.load;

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

  /** Sends with no sync are tallied in runs, or the tally would be what is measured. */
  private static final int NON_PERSISTENT_RUN = 32;

  private static final long RECEIVE_MILLIS = 100;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Shape shape;
  private final Clients clients;
  private final Crew crew;
  private final Tally tally;
  private final Parcels parcels;
  private final List<Thread> producers = new ArrayList<>();
  private final List<Destination> places = new ArrayList<>();
  private volatile boolean finishing;

  private interface Sender {
    void send(long number) throws JMSException;
  }

  Traffic(Shape shape, Clients clients, Crew crew, Tally tally) {
    this.shape = shape;
    this.clients = clients;
    this.crew = crew;
    this.tally = tally;
    this.parcels = new Parcels(shape.bodyBytes());
  }

  void start() throws JMSException {
    // They are made once and shared, since Artemis asks its broker each time.
    try (Session naming = clients.session(false)) {
      for (int i = 0; i < shape.queues(); i++) {
        places.add(
            shape.route() == Shape.Route.TOPIC
                ? naming.createTopic("flow")
                : naming.createQueue("flow" + i));
      }
    }
    for (int i = 0; i < shape.consumers(); i++) {
      startConsumer(i, clients.session(shape.isTransacted()));
    }
    clients.start();
    for (int i = 0; i < shape.producers(); i++) {
      int first = i;
      Session session = clients.session(shape.isTransacted());
      Sender sender =
          shape.mode() == Shape.Mode.RECONNECTING ? this::sendOnANewConnection : senderOn(session);
      producers.add(crew.start("producer-" + i, () -> produce(session, sender, first)));
    }
  }

  /** Stops sending, and waits for what was sent and a little longer, for what might be doubled. */
  void finish() throws InterruptedException, ExecutionException {
    finishing = true;
    if (!crew.watchUntil(() -> producers.stream().noneMatch(Thread::isAlive), PATIENCE)) {
      throw new IllegalStateException("A send has not returned within " + PATIENCE + ".");
    }
    if (crew.watchUntil(() -> tally.inFlight() <= 0, PATIENCE)) {
      crew.watch(Duration.ofMillis(3 * RECEIVE_MILLIS));
    }
  }

  private Sender senderOn(Session session) throws JMSException {
    int deliveryMode =
        shape.mode() == Shape.Mode.NON_PERSISTENT
            ? DeliveryMode.NON_PERSISTENT
            : DeliveryMode.PERSISTENT;
    MessageProducer producer = session.createProducer(places.size() == 1 ? places.get(0) : null);
    producer.setDeliveryMode(deliveryMode);
    if (places.size() == 1) {
      return number -> producer.send(parcels.wrap(session, number));
    }
    return number ->
        producer.send(
            places.get(Math.floorMod(Tally.mark(number), places.size())),
            parcels.wrap(session, number));
  }

  private void sendOnANewConnection(long number) throws JMSException {
    try (Connection connection = clients.factory().createConnection()) {
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      session.createProducer(places.get(0)).send(parcels.wrap(session, number));
    }
  }

  private void produce(Session session, Sender sender, long firstNumber) throws JMSException {
    int window = Math.min(MAX_MESSAGES_IN_FLIGHT, MAX_BYTES_IN_FLIGHT / shape.bodyBytes());
    int run =
        switch (shape.mode()) {
          case SYNCED, RECONNECTING -> 1;
          case TRANSACTED -> Shape.PER_COMMIT;
          case NON_PERSISTENT -> NON_PERSISTENT_RUN;
        };
    for (long number = firstNumber; !finishing; ) {
      if (tally.inFlight() >= window) {
        LockSupport.parkNanos(PAUSE_NANOS);
        continue;
      }
      long marks = 0;
      for (int i = 0; i < run; i++, number += shape.producers()) {
        sender.send(number);
        marks += Tally.mark(number);
      }
      if (shape.isTransacted()) {
        session.commit();
      }
      tally.sent(run, marks);
    }
  }

  private void startConsumer(int index, Session session) throws JMSException {
    Parcels.Checker checker = parcels.checker();
    if (shape.route() == Shape.Route.THOUSAND_QUEUES) {
      // One thread cannot wait in receive on many queues.
      for (int queue = index; queue < shape.queues(); queue += shape.consumers()) {
        session
            .createConsumer(places.get(queue))
            .setMessageListener(
                message -> crew.run(() -> tally.received(1, Tally.mark(checker.unwrap(message)))));
      }
    } else {
      MessageConsumer consumer =
          shape.route() == Shape.Route.TOPIC
              ? session.createDurableConsumer((Topic) places.get(0), "all")
              : session.createConsumer(places.get(0));
      crew.start("consumer-" + index, () -> consume(session, consumer, checker));
    }
  }

  private void consume(Session session, MessageConsumer consumer, Parcels.Checker checker)
      throws JMSException {
    int run = shape.isTransacted() ? Shape.PER_COMMIT : 1;
    while (true) {
      int count = 0;
      long marks = 0;
      for (; count < run; count++) {
        Message message = consumer.receive(RECEIVE_MILLIS);
        if (message == null) {
          break;
        }
        marks += Tally.mark(checker.unwrap(message));
      }
      if (count > 0 && shape.isTransacted()) {
        session.commit();
      }
      tally.received(count, marks);
    }
  }
}
