package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import io.spillway.platform.Platform;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker is killed while it moves expired messages. */
@Tag("slow")
class ExpiryKillTest {
  private static final int MESSAGES = 6000;
  private static final Duration LIFE = Duration.ofDays(1);

  @TempDir Path folder;

  @Test
  void eachMessageEndsInTheExpiryQueueExactlyOnce() throws Exception {
    Site site = Site.in(folder, "journalFileSize=64KB");
    try (RunningBroker broker = site.open();
        Session session = broker.session(Session.SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(session.createQueue("q"));
      producer.setTimeToLive(LIFE.toMillis());
      for (long number = 0; number < MESSAGES; number++) {
        producer.send(Numbered.message(session, number, Numbered.SMALL));
      }
      session.commit();
    }
    for (int life = 0; life < 3; life++) {
      try (ChildJvm child = ChildJvm.start(folder, () -> expireSome(site))) {
        child.awaitOutput(lines -> lines.contains("moving"));
        child.kill();
      }
    }

    try (RunningBroker broker = site.open(later())) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> broker.depth("q") == 0 && broker.depth("ExpiryQueue") >= MESSAGES);
      assertThat(broker.drain("ExpiryQueue").stream().sorted().toList())
          .isEqualTo(Numbered.range(0, MESSAGES));
    }
  }

  private static Platform later() {
    Platform real = Platform.system();
    return new Platform(real.disk(), InstantSource.offset(real.clock(), LIFE), real.scheduler());
  }

  private static void expireSome(Site site) {
    RunningBroker broker = site.open(later());
    BrokerAdmin admin = broker.broker().admin();
    while (admin.overview().counters().expired() == 0 && broker.depth("q") > 0) {
      Thread.yield();
    }
    System.out.println("moving");
    ChildJvm.awaitKill();
  }
}
