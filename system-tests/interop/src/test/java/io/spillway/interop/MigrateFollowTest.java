package io.spillway.interop;

import static io.spillway.interop.WholeBroker.drain;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Moves applications one at a time, while their producers stay on the old broker. */
@Tag("slow")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class MigrateFollowTest {
  private static final long ARRIVAL_MILLIS = 60_000;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void onlyWhatHasAConsumerInTheTargetIsForwardedAndNothingTwice(Peer.Kind kind) throws Exception {
    try (var brokers = new WholeBroker(kind, directory);
        Connection old = brokers.connectToPeer("sender");
        Connection moved = brokers.target.createConnection()) {
      String fed = brokers.isClassic() ? "Consumer.a.VirtualTopic.Sales" : "archive";
      try (Connection before = brokers.connectToPeer("shop")) {
        Session session = before.createSession();
        session.createDurableSubscriber(session.createTopic("VirtualTopic.Sales"), "sales").close();
        session
            .createConsumer(
                session.createQueue(brokers.isClassic() ? fed : "VirtualTopic.Sales::" + fed))
            .close();
      }
      moved.setClientID("shop");
      moved.start();
      Session reading = moved.createSession();
      List<MessageConsumer> consumers =
          List.of(
              reading.createConsumer(reading.createQueue("orders")),
              reading.createConsumer(reading.createQueue(fed)),
              reading.createDurableSubscriber(reading.createTopic("VirtualTopic.Sales"), "sales"));
      Session sending = old.createSession();
      MessageProducer producer = sending.createProducer(null);

      for (int round = 0; round < 2; round++) {
        // Each round ends with a kill.
        try (Migration run = brokers.migrate("--all", "--follow")) {
          for (int i = 0; i < 3; i++) {
            String body = round + "." + i;
            producer.send(sending.createQueue("orders"), sending.createTextMessage(body));
            producer.send(
                sending.createTopic("VirtualTopic.Sales"), sending.createTextMessage(body));
            for (MessageConsumer consumer : consumers) {
              assertThat(bodyOf(consumer.receive(ARRIVAL_MILLIS))).as(run.output()).isEqualTo(body);
            }
          }
        }
      }

      try (BrokerAdmin admin = brokers.target.createAdmin();
          Migration last = brokers.migrate("--all")) {
        assertThat(last.exitsWith(0)).contains("'audit': moved 6.");
        assertThat(admin.queue(QueueRef.named("audit")).depth()).isEqualTo(6);
      }
      for (MessageConsumer consumer : consumers) {
        assertThat(drain(consumer)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aNamedQueueIsForwardedForAsLongAsTheCommandRuns(Peer.Kind kind) throws Exception {
    try (var brokers = new WholeBroker(kind, directory);
        Connection old = brokers.connectToPeer("sender");
        Connection moved = brokers.target.createConnection();
        Migration run = brokers.migrate("--follow", "invoices")) {
      run.awaitOutput("'invoices': forwarding");
      moved.start();
      Session sending = old.createSession();
      Session reading = moved.createSession();

      sending
          .createProducer(sending.createQueue("invoices"))
          .send(sending.createTextMessage("new"));

      assertThat(
              bodyOf(
                  reading.createConsumer(reading.createQueue("invoices")).receive(ARRIVAL_MILLIS)))
          .isEqualTo("new");
    }
  }

  private static String bodyOf(Message message) throws JMSException {
    return message == null ? "nothing" : message.getBody(String.class);
  }
}
