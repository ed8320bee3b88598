package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Scheduled jobs in a real process: killed while they fire, and more of them than fit the heap. */
class JobKillTest {
  private static final int JOBS = 50;
  private static final int COPIES = 1000;
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void eachFiringHappensOnceAcrossKills() throws Exception {
    Site site = Site.in(folder, "journalFileSize=256KB");
    ChildJvm.crash(
        folder,
        () -> {
          schedule(site.openWithoutBackgroundWork(), "a,b", JOBS, 1, 10, COPIES - 1);
          ChildJvm.awaitKill();
        });
    var random = new Random(Long.getLong("spillway.seed", 1));
    for (int life = 0; life < 6; life++) {
      int copies = 200 + random.nextInt(1000);
      ChildJvm.crash(
          folder,
          () -> {
            RunningBroker broker = site.open();
            awaitDepth(broker, "a", broker.depth("a") + copies);
            ChildJvm.awaitKill();
          });
    }

    try (RunningBroker broker = site.open()) {
      assertThat(broker.depth("a")).as("copies so far").isBetween(1200L, JOBS * COPIES - 1L);
      awaitNoJobs(broker.broker().admin());
      for (String queue : new String[] {"a", "b"}) {
        var counts =
            broker.drain(queue).stream()
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        assertThat(counts.values())
            .containsExactlyElementsOf(Collections.nCopies(JOBS, (long) COPIES));
      }
    }
  }

  @Test
  @Tag("slow")
  void aJobWithNonPersistentCopiesSurvivesAKill() throws Exception {
    Site site = Site.in(folder);
    ChildJvm.crash(
        folder,
        () -> {
          Session session = site.open().session(Session.AUTO_ACKNOWLEDGE);
          Message job = session.createMessage();
          job.setStringProperty("AMQ_SCHEDULED_CRON", "0 0 1 7 *");
          session
              .createProducer(session.createQueue("q"))
              .send(job, DeliveryMode.NON_PERSISTENT, 4, 0);
          ChildJvm.awaitKill();
        });

    try (RunningBroker broker = site.open()) {
      assertThat(broker.broker().admin().jobs("", "", 10).messages()).hasSize(1);
    }
  }

  @Test
  @Tag("slow")
  void moreJobsThanFitTheHeapFireAndAreCancelled() throws Exception {
    fireAndCancel(Scale.REDUCED, 200_000);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void tenMillionJobsFireAndAreCancelled() throws Exception {
    fireAndCancel(Scale.FULL, Math.toIntExact(Scale.FULL.smallMessages()));
  }

  private void fireAndCancel(Scale scale, int jobs) throws Exception {
    Site site = scale.siteIn(folder);
    scale.run(
        folder,
        () -> {
          try (RunningBroker broker = site.open()) {
            schedule(broker, "q", jobs, 1000, Duration.ofDays(1).toMillis(), 1);
            awaitDepth(broker, "q", jobs);
          }
          try (RunningBroker broker = site.open()) {
            // One that fires often must not be held up by the many that are waiting.
            schedule(broker, "often", 1, 1, 1, 99);
            awaitDepth(broker, "often", 100);
            assertThat(broker.broker().admin().cancelJobs("").messages()).isEqualTo(jobs);
            assertThat(broker.depth("q")).isEqualTo(jobs);
          }
        });
  }

  private static void schedule(
      RunningBroker broker, String queue, int jobs, long delay, long period, int repeats)
      throws JMSException {
    Session session = broker.session(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    for (int number = 0; number < jobs; number++) {
      Message job = Numbered.message(session, number, Numbered.SMALL);
      job.setLongProperty("AMQ_SCHEDULED_DELAY", delay);
      job.setLongProperty("AMQ_SCHEDULED_PERIOD", period);
      job.setIntProperty("AMQ_SCHEDULED_REPEAT", repeats);
      producer.send(job);
      if (number % 500 == 499) {
        session.commit();
      }
    }
    session.commit();
  }

  private static void awaitDepth(RunningBroker broker, String queue, long depth) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(5))
        .until(() -> broker.depth(queue) >= depth);
  }

  private static void awaitNoJobs(BrokerAdmin admin) {
    await().atMost(PATIENCE).until(() -> admin.jobs("", "", 1).messages().isEmpty());
  }
}
