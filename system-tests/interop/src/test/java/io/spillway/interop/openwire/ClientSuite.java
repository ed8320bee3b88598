package io.spillway.interop.openwire;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test with every release of Classic's client, against one server. */
@Tag("slow")
@ParameterizedClass
@EnumSource
abstract class ClientSuite {
  static final long WAIT_MILLIS = 30_000;
  private static final AtomicInteger NAMES = new AtomicInteger();

  private static BrokerListener server;

  @Parameter ClassicClient client;

  /** A name that no other test uses. */
  final String name = "n" + NAMES.incrementAndGet();

  private final List<Connection> connections = new ArrayList<>();
  @AutoClose private AutoCloseable contextLoader;

  @BeforeAll
  static void startServer(@TempDir Path folder) {
    server =
        BrokerListener.start(
            "vm://openwire-" + NAMES.incrementAndGet() + "?port=0",
            Map.of(
                "dataDir", folder.toString(),
                "users.ann", "secret",
                "maxMessageSize", "8MB"));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void useClient() {
    contextLoader = client.useOnThisThread();
  }

  @AfterEach
  void closeConnections() throws JMSException {
    for (Connection connection : connections) {
      connection.close();
    }
  }

  /** Returns the server's URL for Classic's client, with a login and further options. */
  static String url(String... options) {
    return server.url()
        + "?jms.userName=ann&jms.password=secret&jms.trustAllPackages=true"
        + Stream.of(options).map(option -> "&" + option).collect(Collectors.joining());
  }

  static String bareUrl() {
    return server.url();
  }

  <C extends Connection> C started(C connection) throws JMSException {
    connections.add(connection);
    connection.start();
    return connection;
  }

  Connection connect(String... options) throws Exception {
    return started(client.factory(url(options)).createConnection());
  }

  /** Returns a session of Classic's client that acknowledges automatically. */
  Session classic(String... options) throws Exception {
    return connect(options).createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  /** Returns a session of Spillway's own client. */
  Session own() throws JMSException {
    var factory = new SpillwayConnectionFactory(server.url() + "?trustAllPackages=true");
    return started(factory.createConnection("ann", "secret")).createSession();
  }

  static void send(Session session, Destination destination, String... texts) throws JMSException {
    MessageProducer producer = session.createProducer(destination);
    for (String text : texts) {
      producer.send(session.createTextMessage(text));
    }
    producer.close();
  }

  /** Sends to the test's queue. */
  void send(Session session, String... texts) throws JMSException {
    send(session, session.createQueue(name), texts);
  }

  /** Returns a consumer of the test's queue. */
  MessageConsumer consumer(Session session) throws JMSException {
    return session.createConsumer(session.createQueue(name));
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(WAIT_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static List<String> texts(MessageConsumer consumer, int count) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) {
      texts.add(((TextMessage) next(consumer)).getText());
    }
    return texts;
  }

  /** Takes all that is in the test's queue. Our own client knows when there is no more. */
  List<String> drain() throws JMSException {
    List<String> texts = new ArrayList<>();
    try (Session session = own()) {
      MessageConsumer consumer = consumer(session);
      for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
        texts.add(next.getBody(String.class));
      }
    }
    return texts;
  }

  static String[] numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toArray(String[]::new);
  }
}
