package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * The soak's work. A cycle runs one round of each kind side by side, each on a new connection. A
 * round checks every message that it gets, and leaves its queues as deep as it found them.
 */
final class SoakTraffic implements AutoCloseable {
  static final long MOST_LIVE_BYTES = 64 * Numbered.MIB;

  private static final int PUSH = 10_000;
  private static final int STANDING_PER_CYCLE = 200;
  private static final int LARGE = 12_000;
  private static final int OVERFLOW = 25_000;
  private static final long PATIENCE_MILLIS = 60_000;

  private final SpillwayConnectionFactory factory;
  private final List<Round> rounds =
      List.of(
          SoakTraffic::singleSends,
          SoakTraffic::subscriptions,
          this::lookUps,
          SoakTraffic::largeTransaction,
          this::branches,
          SoakTraffic::overflow,
          SoakTraffic::delaysAndExpiry,
          SoakTraffic::requests);
  private final ExecutorService threads = Executors.newFixedThreadPool(rounds.size());
  private long cycles;

  /** Returns how many messages it consumed. */
  private interface Round {
    int run(Connection connection) throws Exception;
  }

  SoakTraffic(Site site) throws JMSException {
    factory = new SpillwayConnectionFactory(site.url());
    try (Connection connection = factory.createConnection()) {
      addStanding(connection.createSession(SESSION_TRANSACTED), 0, PUSH);
    }
  }

  /** Returns how many messages were consumed. */
  long cycle() throws InterruptedException, ExecutionException {
    List<Callable<Integer>> calls = new ArrayList<>();
    for (Round round : rounds) {
      calls.add(
          () -> {
            try (Connection connection = factory.createConnection()) {
              connection.start();
              return round.run(connection);
            }
          });
    }
    long messages = 0;
    for (Future<Integer> result : threads.invokeAll(calls)) {
      messages += result.get();
    }
    cycles++;
    return messages;
  }

  private static int singleSends(Connection connection) throws JMSException {
    Session session = connection.createSession(CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue("single");
    send(session, session.createProducer(queue), 200);
    MessageConsumer consumer = session.createConsumer(queue);
    for (long number = 0; number < 200; number++) {
      Message message = consumer.receiveNoWait();
      assertThat(Numbered.of(message)).isEqualTo(number);
      message.acknowledge();
    }
    return 200;
  }

  private static int subscriptions(Connection connection) throws JMSException {
    Session session = connection.createSession(SESSION_TRANSACTED);
    Topic topic = session.createTopic("news");
    MessageConsumer all = session.createSharedDurableConsumer(topic, "all");
    MessageConsumer some = session.createSharedDurableConsumer(topic, "some", "n < 500");
    MessageConsumer passing = session.createConsumer(topic, "n >= 1500");
    session.createSharedDurableConsumer(topic, "abandoned").close();
    send(session, session.createProducer(topic), 2000);
    session.commit();
    assertThat(Numbered.drain(all)).isEqualTo(Numbered.range(0, 2000));
    assertThat(Numbered.drain(some)).isEqualTo(Numbered.range(0, 500));
    assertThat(Numbered.drain(passing)).isEqualTo(Numbered.range(1500, 2000));
    session.commit();
    session.unsubscribe("abandoned");
    return 3000;
  }

  /** This queue is never empty and turns over slowly, so reclaim has to copy it forward. */
  private int lookUps(Connection connection) throws JMSException {
    Session session = connection.createSession(SESSION_TRANSACTED);
    Queue queue = session.createQueue("standing");
    long oldest = cycles * STANDING_PER_CYCLE;
    for (long number = oldest + STANDING_PER_CYCLE - 1; number >= oldest; number--) {
      try (var consumer = session.createConsumer(queue, "JMSCorrelationID = '" + number + "'")) {
        assertThat(Numbered.drain(consumer)).containsExactly(number);
      }
    }
    addStanding(session, oldest + PUSH, STANDING_PER_CYCLE);
    return STANDING_PER_CYCLE;
  }

  private static void addStanding(Session session, long first, int count) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue("standing"));
    for (long number = first; number < first + count; number++) {
      Message message = Numbered.message(session, number, Numbered.KIB);
      message.setJMSCorrelationID(Long.toString(number));
      producer.send(message);
    }
    session.commit();
  }

  private static int largeTransaction(Connection connection) throws JMSException {
    Session session = connection.createSession(SESSION_TRANSACTED);
    Queue queue = session.createQueue("batch");
    send(session, session.createProducer(queue), LARGE);
    session.commit();
    MessageConsumer consumer = session.createConsumer(queue);
    Numbered.expect(consumer, 0, LARGE / 2);
    session.rollback();
    assertThat(Numbered.drain(consumer)).isEqualTo(Numbered.range(0, LARGE));
    session.commit();
    return LARGE;
  }

  /** Each branch takes what the last committed one sent. Every fourth is rolled back. */
  private int branches(Connection connection) throws JMSException, XAException {
    int consumed = 0;
    try (XAConnection xa = factory.createXAConnection()) {
      xa.start();
      XASession session = xa.createXASession();
      XAResource resource = session.getXAResource();
      Queue queue = session.createQueue("branches");
      MessageProducer producer = session.createProducer(queue);
      MessageConsumer consumer = session.createConsumer(queue);
      send(session, producer, 10);
      for (int number = 0; number < 40; number++) {
        Xid xid = new NamedXid(cycles + "-" + number);
        resource.start(xid, XAResource.TMNOFLAGS);
        Numbered.expect(consumer, 0, 10);
        send(session, producer, 10);
        resource.end(xid, XAResource.TMSUCCESS);
        resource.prepare(xid);
        if (number % 4 == 0) {
          resource.rollback(xid);
        } else {
          resource.commit(xid, false);
          consumed += 10;
        }
      }
      assertThat(Narayana.inDoubt(resource)).isEmpty();
      assertThat(Numbered.drain(connection.createSession().createConsumer(queue)))
          .isEqualTo(Numbered.range(0, 10));
    }
    return consumed + 10;
  }

  /** More than the memory budget holds. */
  private static int overflow(Connection connection) throws JMSException {
    Session session = connection.createSession();
    Queue queue = session.createQueue("overflow");
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(NON_PERSISTENT);
    send(session, producer, OVERFLOW);
    assertThat(Numbered.drain(session.createConsumer(queue)))
        .isEqualTo(Numbered.range(0, OVERFLOW));
    return OVERFLOW;
  }

  private static int delaysAndExpiry(Connection connection) throws JMSException {
    Session session = connection.createSession(SESSION_TRANSACTED);
    MessageProducer doomed = session.createProducer(session.createQueue("unread"));
    doomed.setTimeToLive(100);
    send(session, doomed, 500);
    Queue queue = session.createQueue("delayed");
    MessageProducer producer = session.createProducer(queue);
    for (int number = 0; number < 500; number++) {
      producer.setDeliveryDelay(1 + number * 7 % 200);
      producer.send(Numbered.message(session, number, Numbered.KIB));
    }
    session.commit();
    MessageConsumer consumer = session.createConsumer(queue);
    Set<Long> numbers = new HashSet<>();
    while (numbers.size() < 500) {
      Message message = consumer.receive(PATIENCE_MILLIS);
      assertThat(message.getJMSDeliveryTime()).isLessThanOrEqualTo(System.currentTimeMillis());
      assertThat(numbers.add(Numbered.of(message))).as("it comes once").isTrue();
    }
    session.commit();
    return numbers.size();
  }

  /** A listener's thread and a temporary queue, both of which must go with the connection. */
  private static int requests(Connection connection) throws Exception {
    Session listening = connection.createSession();
    Queue queue = listening.createTemporaryQueue();
    var received = new CountDownLatch(500);
    listening.createConsumer(queue).setMessageListener(message -> received.countDown());
    Session session = connection.createSession();
    send(session, session.createProducer(queue), 500);
    assertThat(received.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isTrue();
    return 500;
  }

  private static void send(Session session, MessageProducer producer, int count)
      throws JMSException {
    for (int number = 0; number < count; number++) {
      Message message = Numbered.message(session, number, Numbered.KIB);
      message.setIntProperty("n", number);
      producer.send(message);
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    factory.close();
  }
}
