package io.spillway.interop;

import static io.spillway.interop.WholeBroker.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Moves the repeating jobs of Classic's scheduler, which go on firing while they are moved. */
@Tag("slow")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class MigrateJobsTest {
  private static final long HOUR = 3_600_000;

  @TempDir Path directory;

  @Test
  void jobsThatClassicFiresAfterTheyWereCopiedArriveOnce() throws Exception {
    try (var brokers = new WholeBroker(Peer.Kind.CLASSIC, directory);
        Connection sender = brokers.connectToPeer("sender");
        BrokerAdmin admin = brokers.target.createAdmin()) {
      Session session = sender.createSession(Session.AUTO_ACKNOWLEDGE);
      schedule(session, "once", "orders", Map.of("DELAY", 25_000L));
      schedule(session, "series", "ticks", Map.of("DELAY", 25_000L, "PERIOD", 4000L, "REPEAT", 3));
      schedule(session, "yearly", "reports", Map.of("CRON", "0 12 1 7 *"));
      brokers.beforeRemoval =
          () -> {
            throw new IllegalStateException("The run stops here.");
          };
      try (Migration run = brokers.migrate("--all")) {
        assertThat(run.exitsWith(1)).contains("The run stops here.");
      }
      brokers.beforeRemoval = () -> {};
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> depth(session, "audit") > 0 && depth(session, "ticks") > 0);

      try (Migration run = brokers.migrate("--all")) {
        assertThat(run.exitsWith(0)).contains("'orders': moved 0; 1 already moved");
      }

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> admin.jobs("", "", 10).messages().size() == 1);
      assertThat(admin.jobs("", "", 10).messages().get(0).body()).isEqualTo("yearly");
      try (Connection connection = brokers.target.createConnection()) {
        connection.start();
        Session reading = connection.createSession();
        assertThat(drain(reading.createConsumer(reading.createQueue("orders"))))
            .containsExactly("once");
        assertThat(drain(reading.createConsumer(reading.createQueue("audit"))))
            .containsExactly("once");
        assertThat(drain(reading.createConsumer(reading.createQueue("ticks")))).hasSize(4);
        assertThat(depth(reading, "spillway.migrate")).isZero();
      }
    }
  }

  @Test
  void aSeriesThatHasBegunGoesOnWithWhatRemains() throws Exception {
    try (var brokers = new WholeBroker(Peer.Kind.CLASSIC, directory);
        Connection sender = brokers.connectToPeer("sender");
        BrokerAdmin admin = brokers.target.createAdmin()) {
      Session session = sender.createSession(Session.AUTO_ACKNOWLEDGE);
      long start = System.currentTimeMillis();
      schedule(session, "hourly", "ticks", Map.of("DELAY", 1L, "PERIOD", HOUR, "REPEAT", 5));
      await().atMost(Duration.ofMinutes(1)).until(() -> depth(session, "ticks") == 1);
      long end = System.currentTimeMillis();

      try (Migration run = brokers.migrate("--all")) {
        run.exitsWith(0);
      }

      assertThat(admin.queue(QueueRef.named("ticks")).depth()).isEqualTo(1);
      assertThat(admin.jobs("AMQ_SCHEDULED_REPEAT = 4", "", 10).messages())
          .singleElement()
          .satisfies(
              job -> assertThat(job.delayedUntil()).isBetween(start + HOUR, end + HOUR + 2000));
    }
  }

  private static void schedule(
      Session session, String body, String queue, Map<String, Object> schedule)
      throws JMSException {
    Message message = session.createTextMessage(body);
    for (Map.Entry<String, Object> part : schedule.entrySet()) {
      message.setObjectProperty("AMQ_SCHEDULED_" + part.getKey(), part.getValue());
    }
    session.createProducer(session.createQueue(queue)).send(message);
  }

  private static int depth(Session session, String queue) throws JMSException {
    try (QueueBrowser browser = session.createBrowser(session.createQueue(queue))) {
      Enumeration<?> all = browser.getEnumeration();
      return Collections.list(all).size();
    }
  }
}
