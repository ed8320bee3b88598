package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sender to a composite destination, one of whose members is forwarded, is killed. */
class FanOutKillTest {
  private static final int KILLS = 3;

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void everyDestinationHasTheSameMessagesAfterAKill() throws Exception {
    for (int life = 1; life <= KILLS; life++) {
      Site site =
          Site.in(
              folder.resolve("life" + life),
              "forward.f.from=b",
              "forward.f.to=c",
              "journalFileSize=64KB");
      int wanted = 100 * life;
      long confirmed;
      try (ChildJvm child = ChildJvm.start(folder, () -> sendUntilKilled(site))) {
        child.awaitOutput(lines -> countSent(lines) >= wanted);
        confirmed = countSent(child.kill());
      }

      try (RunningBroker broker = site.open()) {
        List<Long> first = broker.drain("a");
        assertThat((long) first.size()).isGreaterThanOrEqualTo(confirmed);
        assertThat(first).isEqualTo(Numbered.range(0, first.size()));
        assertThat(broker.drain("b")).isEqualTo(first);
        assertThat(broker.drain("c")).isEqualTo(first);
      }
    }
  }

  private static long countSent(List<String> lines) {
    return lines.stream().filter("sent"::equals).count();
  }

  private static void sendUntilKilled(Site site) throws JMSException {
    Session session = site.open().session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("a,b"));
    for (long number = 0; number < 100_000; number++) {
      producer.send(Numbered.message(session, number, Numbered.KIB));
      System.out.println("sent");
    }
  }
}
