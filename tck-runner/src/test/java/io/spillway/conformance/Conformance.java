package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.tck.BrokerFixture;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What every conformance test has: a fresh broker, a started connection, and a few verbs. */
abstract class Conformance {
  /** How long to wait for what must come. */
  static final long PATIENCE_MILLIS = 120_000;

  /** How long to watch for what must not. */
  static final long GLANCE_MILLIS = 150;

  /** A listener's body, which may throw. */
  interface Handler {
    void handle(Message message) throws Exception;
  }

  /** Work for another thread. */
  interface Work {
    void run() throws Exception;
  }

  private final List<AutoCloseable> toClose = new CopyOnWriteArrayList<>();
  private final List<Gate> gates = new CopyOnWriteArrayList<>();
  private final List<Throwable> listenerFailures = new CopyOnWriteArrayList<>();

  BrokerFixture broker;
  SpillwayConnectionFactory factory;
  Connection connection;

  /** An auto-acknowledge session for the test's own thread. */
  Session session;

  Queue queue;
  Topic topic;

  Map<String, String> settings() {
    return Map.of();
  }

  @BeforeEach
  final void startBroker(@TempDir Path dataDir) throws JMSException {
    Map<String, String> all = new HashMap<>(settings());
    all.put("journalFileSize", "1MB");
    broker = new BrokerFixture(dataDir, all);
    factory = broker.newFactory();
    connection = connect();
    connection.start();
    // A connection of its own, so that a test may stop or close the other one and still look.
    Connection observer = connect();
    observer.start();
    session = observer.createSession();
    queue = session.createQueue("work");
    topic = session.createTopic("news");
  }

  @AfterEach
  final void stopBroker() throws Exception {
    gates.forEach(Gate::open);
    for (AutoCloseable resource : toClose) {
      resource.close();
    }
    broker.close();
    assertThat(listenerFailures).isEmpty();
  }

  final Connection connect() throws JMSException {
    return closeLater(factory.createConnection());
  }

  final JMSContext context(int mode) {
    return closeLater(factory.createContext(mode));
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    toClose.add(resource);
    return resource;
  }

  /** Returns a gate that opens, at the latest, when the test ends. */
  final Gate gate() {
    Gate gate = new Gate();
    gates.add(gate);
    return gate;
  }

  final void send(Destination destination, String... texts) throws JMSException {
    try (MessageProducer producer = session.createProducer(destination)) {
      for (String text : texts) {
        producer.send(session.createTextMessage(text));
      }
    }
  }

  /** Takes all that waits on a queue. */
  final List<String> drain(Queue from) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(from)) {
      return drain(consumer);
    }
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> seen = new ArrayList<>();
    for (Message m = consumer.receiveNoWait(); m != null; m = consumer.receiveNoWait()) {
      seen.add(describe(m));
    }
    return seen;
  }

  static Message take(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  /** Returns a message's text, and after a {@code #} its delivery count if it is redelivered. */
  static String describe(Message message) throws JMSException {
    int count = message.getIntProperty("JMSXDeliveryCount");
    assertThat(message.getJMSRedelivered()).isEqualTo(count > 1);
    return message.getBody(String.class) + (count > 1 ? "#" + count : "");
  }

  /** Makes a listener whose failure fails the test, where the provider would only log it. */
  final MessageListener listener(Handler handler) {
    return message -> {
      try {
        handler.handle(message);
      } catch (Exception | AssertionError e) {
        listenerFailures.add(e);
      }
    };
  }

  final CompletionListener onCompletion(Handler handler) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        listener(handler).onMessage(message);
      }

      @Override
      public void onException(Message message, Exception exception) {
        listenerFailures.add(exception);
      }
    };
  }

  static void eventually(List<String> actual, String... expected) {
    until(() -> assertThat(actual).containsExactly(expected));
  }

  static void until(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMillis(PATIENCE_MILLIS))
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(assertion);
  }

  static void throughout(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMillis(PATIENCE_MILLIS))
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(GLANCE_MILLIS))
        .untilAsserted(assertion);
  }

  static Background<Boolean> inBackground(Work work) {
    return new Background<>(
        () -> {
          work.run();
          return true;
        });
  }
}
