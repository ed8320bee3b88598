package io.spillway.crash;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.store.RecoveryReport;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A start after a kill replays little of a backlog, and a rebuild says how far it has come. */
class BacklogRestartTest {
  private static final int PER_COMMIT = 1024;
  private static final int PER_REPORT = 256 * PER_COMMIT;
  private static final List<String> WITH_PROGRESS =
      List.of("-Xmx128m", "-Dorg.slf4j.simpleLogger.log.io.spillway.store=info");

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void aRebuildLogsItsProgress() throws Exception {
    Site site = Site.in(folder, "journalFileSize=64KB");
    try (RunningBroker broker = site.open()) {
      fill(broker, 1280, 32);
    }
    site.deleteIndex();

    assertThat(restart(site, 1280, true))
        .anyMatch(line -> line.contains("is being rebuilt from the journal"))
        .anyMatch(line -> line.matches(".*Replayed 8 of \\d+ journal segments"))
        .anyMatch(line -> line.matches(".*Replayed 16 of \\d+ journal segments"));
  }

  @Tag("full-size")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  @ParameterizedTest
  @ValueSource(longs = {1, 10 * Numbered.MIB})
  void aKillCostsNoRebuildWhateverTheBacklog(long count) throws Exception {
    Site site = Site.in(folder);
    try (ChildJvm child =
        Scale.FULL.start(
            folder,
            () -> {
              fill(site.open(), count, PER_COMMIT);
              ChildJvm.awaitKill();
            })) {
      for (long sent = PER_REPORT; sent <= count; sent += PER_REPORT) {
        String line = "sent " + sent;
        child.awaitOutput(lines -> lines.contains(line));
      }
      child.awaitReady();
      child.kill();
    }
    System.out.printf("%,d messages, %,d MiB on disk%n", count, site.diskBytes() / Numbered.MIB);
    restart(site, count, false).forEach(System.out::println);
    site.deleteIndex();
    // A log as short as one message's is replayed, and that is not called a rebuild.
    restart(site, count, count > 1).forEach(System.out::println);
  }

  private static void fill(RunningBroker broker, long count, int perCommit) throws JMSException {
    Session session = broker.session(SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("backlog"));
    for (long sent = 1; sent <= count; sent++) {
      producer.send(Numbered.message(session, sent - 1, Numbered.KIB));
      if (sent % perCommit == 0 || sent == count) {
        session.commit();
      }
      if (sent % PER_REPORT == 0) {
        System.out.println("sent " + sent);
      }
    }
  }

  /** Takes the first message in a new JVM, leaves it in the queue, and returns the output. */
  private List<String> restart(Site site, long count, boolean rebuilds) throws Exception {
    ChildJvm.Program program =
        () -> {
          long started = System.nanoTime();
          try (RunningBroker broker = site.open()) {
            Session session = broker.session(SESSION_TRANSACTED);
            Message first = session.createConsumer(session.createQueue("backlog")).receiveNoWait();
            long nanos = System.nanoTime() - started;
            RecoveryReport recovery = broker.broker().recovery();
            System.out.printf("first message after %,.0f ms, %s%n", nanos / 1e6, recovery);
            assertThat(Numbered.of(first)).isZero();
            assertThat(broker.depth("backlog")).isEqualTo(count);
            assertThat(recovery.rebuiltIndex()).isEqualTo(rebuilds);
          }
        };
    try (ChildJvm child = ChildJvm.start(folder, WITH_PROGRESS, program)) {
      return child.awaitSuccess();
    }
  }
}
