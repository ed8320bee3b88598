package io.spillway.interop.calls;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.junit.TestBroker;
import io.spillway.server.BrokerListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.region.policy.AbortSlowAckConsumerStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each program runs on the peer that has its feature, and on Spillway by each transport. */
@Tag("slow")
class DispatchFeaturesTest {
  private static final String PRICES = "prices?last-value-key=symbol";
  private static final long QUIET_MILLIS = 1000;

  @TempDir Path directory;

  private interface Program {
    List<String> run(Connection connection) throws Exception;
  }

  private static void compare(Provider peer, Program program, String... expected) throws Exception {
    try (AutoCloseable running = peer.broker()) {
      assertThat(run(peer.factory(), program)).as(peer.name()).containsExactly(expected);
    }
    try (TestBroker broker =
            TestBroker.start(
                "destination.prices.lastValueKey=symbol", "destination.timed.ackTimeout=1s");
        BrokerListener listener = BrokerListener.start(broker.url() + "?port=0")) {
      for (String url :
          List.of(broker.url(), listener.url(), "failover:(" + listener.url() + ")")) {
        try (var factory = new SpillwayConnectionFactory(url)) {
          assertThat(run(factory, program)).as(url).containsExactly(expected);
        }
      }
    }
  }

  private static List<String> run(ConnectionFactory factory, Program program) throws Exception {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      return program.run(connection);
    }
  }

  /** Sends texts. One that has a colon has the part before it as its symbol. */
  private static void send(Connection connection, String queue, long delayMillis, String... texts)
      throws JMSException {
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      if (delayMillis > 0) {
        producer.setDeliveryDelay(delayMillis);
      }
      for (String text : texts) {
        Message message = session.createTextMessage(text);
        if (text.contains(":")) {
          message.setStringProperty("symbol", text.substring(0, text.indexOf(':')));
        }
        producer.send(message);
      }
    }
  }

  private static List<String> drain(Session session) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (MessageConsumer consumer = session.createConsumer(session.createQueue(PRICES))) {
      for (Message next = consumer.receive(QUIET_MILLIS);
          next != null;
          next = consumer.receive(QUIET_MILLIS)) {
        texts.add(next.getBody(String.class));
      }
    }
    return texts;
  }

  private static List<String> lastValues(Connection connection) throws Exception {
    Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
    send(connection, PRICES, 0, "a:1", "b:1", "plain", "a:2", "plain");
    List<String> seen = new ArrayList<>(drain(session));
    send(connection, PRICES, 0, "b:2");
    session.rollback();
    seen.add("rollback");
    seen.addAll(drain(session));
    session.commit();
    send(connection, PRICES, 2000, "c:delayed");
    send(connection, PRICES, 0, "c:1");
    Thread.sleep(4000);
    seen.addAll(drain(session));
    session.commit();
    return seen;
  }

  @Test
  void lastValuesAreAsInArtemis() throws Exception {
    compare(
        Provider.artemis(directory),
        DispatchFeaturesTest::lastValues,
        "b:1 plain a:2 plain rollback plain a:2 plain b:2 c:delayed".split(" "));
  }

  /** One consumer takes a message and is stuck. Another then finishes that work. */
  private static List<String> takingOver(Connection connection) throws JMSException {
    send(connection, "timed", 0, "job");
    Session stuck = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
    Message held = stuck.createConsumer(stuck.createQueue("timed")).receive(30_000);
    Session other = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = other.createConsumer(other.createQueue("timed"));
    Message again = consumer.receive(30_000);
    List<String> seen = new ArrayList<>();
    for (Message message : List.of(held, again)) {
      seen.add(message.getBody(String.class) + " redelivered=" + message.getJMSRedelivered());
    }
    seen.add("then " + consumer.receive(QUIET_MILLIS));
    return seen;
  }

  @Test
  void aStuckConsumerLosesItsMessageAsInClassic() throws Exception {
    var strategy = new AbortSlowAckConsumerStrategy();
    strategy.setMaxTimeSinceLastAck(1000);
    strategy.setMaxSlowDuration(5000);
    strategy.setCheckPeriod(200);
    var policy = new PolicyEntry();
    policy.setSlowConsumerStrategy(strategy);

    compare(
        Provider.classic(directory, policy),
        DispatchFeaturesTest::takingOver,
        "job redelivered=false",
        "job redelivered=true",
        "then null");
  }

  /** Opens a listener for each name, and tells who gets a message as the winners close in turn. */
  private static Program winners(String... names) {
    return connection -> {
      BlockingQueue<Integer> heard = new LinkedBlockingQueue<>();
      List<Session> sessions = new ArrayList<>();
      for (String name : names) {
        int index = sessions.size();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createConsumer(session.createQueue(name)).setMessageListener(m -> heard.add(index));
        sessions.add(session);
      }
      List<String> winners = new ArrayList<>();
      for (int round = 0; round < 2 * names.length; round++) {
        Thread.sleep(QUIET_MILLIS); // JMS has no way to ask whether a listener is ready.
        send(connection, "work", 0, "job");
        int winner = heard.poll(30, TimeUnit.SECONDS);
        winners.add(String.valueOf(winner));
        if (round % 2 == 1) {
          sessions.get(winner).close();
        }
      }
      return winners;
    };
  }

  @Test
  void consumerPriorityIsAsInArtemis() throws Exception {
    compare(
        Provider.artemis(directory),
        winners("work?consumer-priority=-1", "work?consumer-priority=50", "work"),
        "1 1 2 2 0 0".split(" "));
  }

  @Test
  void consumerPriorityIsAsInClassic() throws Exception {
    compare(
        Provider.classic(directory),
        winners("work", "work?consumer.priority=10", "work?consumer.priority=5"),
        "1 1 2 2 0 0".split(" "));
  }

  @Test
  void priorityChoosesTheExclusiveConsumerAsInClassic() throws Exception {
    String exclusive = "work?consumer.exclusive=true&consumer.priority=";
    compare(
        Provider.classic(directory),
        winners(exclusive + 1, exclusive + 10, exclusive + 5),
        "1 1 2 2 0 0".split(" "));
  }
}
