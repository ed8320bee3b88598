package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.destination.Definition;
import io.spillway.platform.Platform;
import io.spillway.testing.JournalContents;
import io.spillway.testing.TestBroker;
import io.spillway.testing.TestClock;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens a stored copy of a version 2 data directory that holds scheduled jobs. */
class StoredJobsTest {
  @TempDir Path directory;

  /** Wrote the directory that was zipped. It must never be written again. */
  public static void main(String[] args) throws JMSException {
    try (TestBroker broker = open(Path.of(args[0]), new TestClock())) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      Message cron = session.createTextMessage("cron");
      cron.setStringProperty("AMQ_SCHEDULED_CRON", "* * * * *");
      session.createProducer(session.createQueue("a,b")).send(cron);
      Message twice = session.createTextMessage("twice");
      twice.setLongProperty("AMQ_SCHEDULED_PERIOD", 30_000);
      twice.setIntProperty("AMQ_SCHEDULED_REPEAT", 1);
      session
          .createProducer(session.createQueue("c"))
          .send(twice, DeliveryMode.NON_PERSISTENT, 4, 500);
    }
  }

  private static TestBroker open(Path directory, TestClock clock) {
    Platform system = Platform.system();
    var platform = new Platform(system.disk(), clock, system.scheduler());
    return new TestBroker(platform, directory, VersionOneStore.OPTIONS);
  }

  @Test
  void itsJobsFireAsTheyWereScheduled() throws Exception {
    VersionOneTest.unpack("version-2-jobs.zip", directory);
    assertThat(JournalContents.kindsIn(VersionOneTest.DISK, directory.resolve("journal")))
        .contains(Definition.Jobs.class);
    var clock = new TestClock();
    clock.advance(Duration.ofMinutes(1));

    try (TestBroker broker = open(directory, clock)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      assertThat(next(session, "a").getBody(String.class)).isEqualTo("cron");
      assertThat(next(session, "b").getStringProperty("scheduledJobId")).startsWith("ID:");
      Message copy = next(session, "c");
      assertThat(copy.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
      assertThat(copy.getJMSExpiration()).isEqualTo(clock.millis() + 500);
      assertThat(broker.broker().admin().jobs("", "", 10).messages())
          .extracting(job -> job.delayedUntil() - clock.millis())
          .containsExactly(60_000L, 30_000L);
    }
  }

  private static Message next(Session session, String queue) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(session.createQueue(queue))) {
      return consumer.receive(120_000);
    }
  }
}
