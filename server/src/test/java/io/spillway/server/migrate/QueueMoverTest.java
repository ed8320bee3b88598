package io.spillway.server.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Here Spillway is the source too, and stands for a provider that the command knows nothing of. */
class QueueMoverTest {
  private final SpillwayConnectionFactory from =
      new SpillwayConnectionFactory("vm://from?persistent=false");
  private final SpillwayConnectionFactory to =
      new SpillwayConnectionFactory(
          "vm://to?persistent=false&destination.small.maxMessages=3&whenFull=fail");
  private final JMSContext source = from.createContext();
  private final JMSContext target = to.createContext();
  private final Queue orders = source.createQueue("orders");
  private final StringWriter output = new StringWriter();

  private String selector;
  private boolean deserialize;

  @AfterEach
  void close() {
    source.close();
    target.close();
    from.close();
    to.close();
  }

  /** A dry run if there is no target. */
  private boolean run(ConnectionFactory factory, String name) throws Exception {
    try (Connection reading = from.createConnection();
        Connection writing = (factory == null ? to : factory).createConnection()) {
      reading.start();
      writing.start();
      var options =
          new QueueMover.Options(selector, 2, Duration.ofMillis(1), new MessageCopier(deserialize));
      var mover =
          new QueueMover(
              reading.createSession(Session.SESSION_TRANSACTED),
              orders,
              options,
              new MigrationReport("orders", new PrintWriter(output)));
      return factory == null
          ? mover.dryRun()
          : mover.moveTo(writing.createSession(Session.SESSION_TRANSACTED), name);
    }
  }

  private void send(String... bodies) {
    Stream.of(bodies).forEach(body -> source.createProducer().send(orders, body));
  }

  private static List<Object> drain(JMSContext jms, String queue) {
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
      return Stream.generate(() -> consumer.receiveBodyNoWait(Object.class))
          .takeWhile(Objects::nonNull)
          .toList();
    }
  }

  @Test
  void anObjectIsDeserializedOnlyWithConsent() throws Exception {
    source.createProducer().send(orders, Duration.ofDays(1));

    assertThat(run(null, "")).isFalse();
    assertThat(output.toString()).contains("--deserialize", "1 cannot be moved");
    assertThatThrownBy(() -> run(to, "orders")).hasMessageContaining("--deserialize");
    deserialize = true;
    assertThat(run(to, "orders")).isTrue();

    assertThat(drain(target, "orders")).containsExactly(Duration.ofDays(1));
  }

  @Test
  void whatAFullTargetRefusesStaysInTheSource() {
    send("a", "b", "c", "d", "e");

    assertThatThrownBy(() -> run(to, "small")).hasMessageContaining("maxMessages");

    assertThat(drain(target, "small")).containsExactly("a", "b");
    assertThat(drain(source, "orders")).containsExactly("c", "d", "e");
  }

  @Test
  void aSelectorLeavesTheRestBehind() throws Exception {
    send("a");
    source.createProducer().setProperty("region", "eu").send(orders, "b");
    selector = "region = 'eu'";

    assertThat(run(to, "orders")).isTrue();

    assertThat(drain(target, "orders")).containsExactly("b");
    assertThat(drain(source, "orders")).containsExactly("a");
    assertThat(output.toString()).contains("matches may remain");
  }

  @Test
  void aMessageIsMovedThoughTheTargetHasSeenItsDuplicateId() throws Exception {
    target.createProducer().setProperty("_AMQ_DUPL_ID", "1").send(orders, "a");
    source.createProducer().setProperty("_AMQ_DUPL_ID", "1").send(orders, "b");

    run(to, "orders");

    assertThat(drain(target, "orders")).containsExactly("a", "b");
  }

  @Test
  void aNonPersistentMessageBecomesPersistentAndOneWithoutAnIdIsReported() throws Exception {
    source
        .createProducer()
        .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
        .setDisableMessageID(true)
        .send(orders, "a");

    run(to, "orders");

    assertThat(target.createConsumer(orders).receiveNoWait().getJMSDeliveryMode())
        .isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(output.toString()).contains("1 have no JMSMessageID");
  }

  @Test
  void aQueueIsNotFedToItselfForEver() {
    send("a", "b", "c");

    assertThatThrownBy(() -> run(from, "orders")).hasMessageContaining("the same queue");

    assertThat(drain(source, "orders")).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aMessageThatKeepsComingBackStopsTheRun() throws Exception {
    send("a");
    for (int moves = 0; moves < 16; moves++) {
      run(to, "orders");
      try (JMSConsumer bridge = target.createConsumer(orders)) {
        source.createProducer().send(orders, bridge.receiveNoWait());
      }
    }

    assertThatThrownBy(() -> run(to, "orders")).hasMessageContaining("Stop that loop");
    assertThat(drain(source, "orders")).containsExactly("a");
  }

  @Test
  void messagesThatAnotherConsumerKeepsFromItAreReported() throws Exception {
    send("a");
    source.createConsumer(source.createQueue("orders?exclusive=true"));

    assertThat(run(to, "orders")).isFalse();
    assertThat(output.toString()).contains("still has messages");
  }
}
