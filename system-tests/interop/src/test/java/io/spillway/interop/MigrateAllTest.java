package io.spillway.interop;

import static io.spillway.interop.WholeBroker.drain;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Moves whole brokers with {@code convert} and {@code migrate --all}, as their operators would. */
@Tag("slow")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class MigrateAllTest {
  private static final long HOUR = 3_600_000;
  private static final String EVEN = "even = true AND JMSPriority = 4";

  @TempDir Path directory;

  /** What each queue and subscription must hold after the move, in order. */
  private final Map<String, List<String>> ledger = new LinkedHashMap<>();

  @ParameterizedTest
  @EnumSource
  void aBrokerMovesWithEverythingOnceThoughTheCommandIsKilled(Peer.Kind kind) throws Exception {
    try (var brokers = new WholeBroker(kind, directory)) {
      long start = System.currentTimeMillis();
      fill(brokers);
      long end = System.currentTimeMillis();
      brokers.restartPeer();

      try (Migration run = brokers.migrate("--all", "--dry-run")) {
        assertThat(run.exitsWith(0))
            .contains("'orders': would move 300.", "'audit': would move 300.");
      }
      String delayed = brokers.isClassic() ? "Scheduled messages" : "'later'";
      for (String part : List.of(delayed, "'orders'", "Subscription 'all'.*")) {
        try (Migration run = brokers.migrate("--all", "--batch=3")) {
          run.awaitOutput(part + ": \\d+ moved so far");
        }
      }
      try (Migration run = brokers.migrate("--all")) {
        assertThat(run.exitsWith(0)).contains("Nothing is left.");
      }

      try (BrokerAdmin admin = brokers.target.createAdmin();
          Connection connection = connectAsShop(brokers)) {
        List<MessageInfo> later = admin.browse(QueueRef.named("later"), "", "", 1000).messages();
        assertThat(later)
            .extracting(MessageInfo::body)
            .containsExactlyInAnyOrderElementsOf(numbered("later", 150));
        assertThat(later)
            .allSatisfy(
                it -> assertThat(it.delayedUntil()).isBetween(start + HOUR, end + HOUR + 2000));
        assertThat(
                admin
                    .queue(
                        QueueRef.named(
                            brokers.isClassic() ? "Consumer.idle.VirtualTopic.Quiet" : "orders"))
                    .depth())
            .isEqualTo(brokers.isClassic() ? 0 : 300);
        checkDeadLetters(brokers, admin);
        Session session = connection.createSession();
        assertThat(contents(session)).isEqualTo(ledger);
        assertThat(admin.queues(QueueQuery.deepest(100)).queues())
            .filteredOn(it -> it.depth() > 0 && !it.name().equals("spillway.migrate"))
            .extracting(QueueInfo::name)
            .isSubsetOf("later", "ActiveMQ.DLQ");
        checkSubscriptionsGoOn(session);
      }
    }
  }

  @Test
  void aJavaxClientMovesASubscriptionThatItsOwnUserCanThenOpen() throws Exception {
    Map<String, String> logins =
        Map.of(
            "users.ops", "a",
            "users.shop", "b",
            "rights.*.send", ">",
            "rights.*.consume", ">",
            "rights.ops.manage", ">");
    List<String> javax = List.of("--jars=target/javax-client");
    try (var brokers = new WholeBroker(Peer.Kind.CLASSIC, directory, logins)) {
      try (Connection old = brokers.connectToPeer("shop")) {
        Session session = old.createSession();
        session.createDurableSubscriber(session.createTopic("news"), "s").close();
        session.createProducer(session.createTopic("news")).send(session.createTextMessage("kept"));
        session.createConsumer(session.createQueue("ActiveMQ.DLQ")).close();
      }

      try (Migration run = brokers.migrateWith("", javax, "--all")) {
        assertThat(run.exitsWith(1)).contains("Cannot connect to the target");
      }
      try (Migration run = brokers.migrateWith("?user=ops&password=a", javax, "--all")) {
        assertThat(run.exitsWith(0)).contains("Nothing is left.").doesNotContain("Unlike in");
      }

      try (Connection connection = brokers.target.createConnection("shop", "b")) {
        connection.setClientID("shop");
        connection.start();
        Session session = connection.createSession();
        assertThat(
                WholeBroker.drain(
                    session.createDurableSubscriber(session.createTopic("news"), "s")))
            .containsExactly("kept");
      }
    }
  }

  private static Connection connectAsShop(WholeBroker brokers) throws JMSException {
    Connection connection = brokers.target.createConnection();
    connection.setClientID("shop.eu");
    connection.start();
    return connection;
  }

  private static MessageConsumer subscribe(Session session, String name, boolean classic)
      throws JMSException {
    return switch (name) {
      case "all" ->
          session.createDurableSubscriber(session.createTopic("VirtualTopic.Sales"), name);
      case "even" ->
          session.createDurableSubscriber(
              session.createTopic("VirtualTopic.Sales"), name, EVEN, true);
      case "wild" ->
          session.createDurableSubscriber(session.createTopic(classic ? "news.>" : "news.#"), name);
      default -> session.createDurableSubscriber(session.createTopic("alerts"), name);
    };
  }

  private void fill(WholeBroker brokers) throws JMSException {
    boolean classic = brokers.isClassic();
    try (Connection subscriber = brokers.connectToPeer("shop.eu");
        Connection sender = brokers.connectToPeer("sender")) {
      Session reading = subscriber.createSession(Session.SESSION_TRANSACTED);
      for (String name : List.of("all", "even", "wild", "failing")) {
        subscribe(reading, name, classic).close();
      }
      List<String> fed =
          classic
              ? List.of("Consumer.a.VirtualTopic.Sales", "Consumer.b.VirtualTopic.Sales")
              : List.of("archive");
      if (classic) {
        for (String queue : List.of(fed.get(0), fed.get(1), "Consumer.idle.VirtualTopic.Quiet")) {
          reading.createConsumer(reading.createQueue(queue)).close();
        }
      }
      Session session = sender.createSession(Session.SESSION_TRANSACTED);
      send(session, session.createQueue("orders"), numbered("order", 300), 0);
      send(session, session.createTopic("VirtualTopic.Sales"), numbered("sale", 200), 0);
      send(session, session.createTopic("news.eu"), List.of("news"), 0);
      send(session, session.createQueue("later"), numbered("later", 150), HOUR);
      send(session, session.createQueue("payments"), List.of("poison"), 0);
      send(session, session.createTopic("alerts"), List.of("bad alert"), 0);
      failSevenTimes(reading, reading.createConsumer(reading.createQueue("payments")));
      failSevenTimes(reading, subscribe(reading, "failing", classic));

      List.of("orders", "audit").forEach(queue -> ledger.put(queue, numbered("order", 300)));
      fed.forEach(queue -> ledger.put(queue, numbered("sale", 200)));
      ledger.put("payments", List.of("poison"));
      ledger.put("/all", numbered("sale", 200));
      ledger.put("/even", IntStream.range(0, 100).mapToObj(i -> "sale " + 2 * i).toList());
      ledger.put("/wild", List.of("news"));
      // Classic does not record in which subscription a message failed.
      ledger.put("/failing", classic ? List.of() : List.of("bad alert"));
    }
  }

  private static List<String> numbered(String word, int count) {
    return IntStream.range(0, count).mapToObj(i -> word + " " + i).toList();
  }

  private static void send(Session session, Destination to, List<String> bodies, long delay)
      throws JMSException {
    MessageProducer producer = session.createProducer(to);
    for (int i = 0; i < bodies.size(); i++) {
      Message message = session.createTextMessage(bodies.get(i));
      message.setBooleanProperty("even", i % 2 == 0);
      if (delay > 0 && session.getClass().getName().contains("artemis")) {
        producer.setDeliveryDelay(delay);
      } else if (delay > 0) {
        message.setLongProperty("AMQ_SCHEDULED_DELAY", delay);
      }
      producer.send(message);
    }
    session.commit();
  }

  private static void failSevenTimes(Session session, MessageConsumer consumer)
      throws JMSException {
    for (int i = 0; i < 7; i++) {
      assertThat(consumer.receive(30_000)).isNotNull();
      session.rollback();
    }
    consumer.close();
  }

  private static void checkDeadLetters(WholeBroker brokers, BrokerAdmin admin) throws JMSException {
    var letters = QueueRef.named(brokers.isClassic() ? "ActiveMQ.DLQ" : "DLQ");
    assertThat(admin.retry(letters, Selection.ALL))
        .extracting(Outcome::messages, Outcome::skipped)
        .isEqualTo(brokers.isClassic() ? List.of(1L, 1L) : List.of(2L, 0L));
    try (Connection connection = brokers.target.createConnection()) {
      Session session = connection.createSession();
      var retried =
          (Message)
              session.createBrowser(session.createQueue("payments")).getEnumeration().nextElement();
      assertThat(retried.getJMSDestination()).isEqualTo(session.createQueue("payments"));
    }
  }

  /** Subscribes as the application did. A definition that differed would lose the backlog here. */
  private Map<String, List<String>> contents(Session session) throws JMSException {
    Map<String, List<String>> found = new LinkedHashMap<>();
    for (String name : ledger.keySet()) {
      found.put(
          name,
          drain(
              name.startsWith("/")
                  ? subscribe(session, name.substring(1), !ledger.containsKey("archive"))
                  : session.createConsumer(session.createQueue(name))));
    }
    return found;
  }

  private void checkSubscriptionsGoOn(Session session) throws JMSException {
    Message sale = session.createTextMessage("own");
    sale.setBooleanProperty("even", true);
    session.createProducer(session.createTopic("VirtualTopic.Sales")).send(sale);
    Map<String, List<String>> found = contents(session);
    assertThat(found.get("/even")).as("noLocal").isEmpty();
    assertThat(found.get("/all")).containsExactly("own");
    assertThat(found.getOrDefault("archive", found.get("Consumer.b.VirtualTopic.Sales")))
        .containsExactly("own");
  }

  @ParameterizedTest
  @EnumSource
  void whatIsInUseIsListedAndTheRestMoves(Peer.Kind kind) throws Exception {
    try (var brokers = new WholeBroker(kind, directory);
        Connection application = brokers.connectToPeer("shop.eu")) {
      Session session = application.createSession(Session.SESSION_TRANSACTED);
      subscribe(session, "all", brokers.isClassic());
      session.createConsumer(session.createQueue("orders"));
      send(session, session.createQueue("orders"), numbered("order", 2), 0);

      try (Migration run = brokers.migrate("--all", "--rename=audit=trail")) {
        assertThat(run.exitsWith(3))
            .contains(
                "Left: 'orders': 2 are in the source. It has a consumer",
                "Left: Subscription 'all' of 'shop.eu' to 'VirtualTopic.Sales': It has a consumer");
      }
      try (Connection connection = connectAsShop(brokers)) {
        Session reading = connection.createSession();
        assertThat(drain(reading.createConsumer(reading.createQueue("trail"))))
            .isEqualTo(numbered("order", 2));
      }
    }
  }
}
