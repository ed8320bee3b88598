package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RetroactiveKillTest {
  private static final int RETAINED = 5000;

  @TempDir Path folder;

  /** The child is killed as it creates one durable subscription after another. */
  @Test
  void aSubscriptionHasAllTheRetainedMessagesOrIsMadeAgain() throws Exception {
    for (int life = 1; life <= 3; life++) {
      Site site =
          Site.in(folder.resolve("life" + life), "retainMessages=" + RETAINED, "retroactive=true");
      int wanted = life;
      int confirmed;
      try (ChildJvm child = ChildJvm.start(folder, () -> subscribeUntilKilled(site))) {
        child.awaitOutput(lines -> countSubscribed(lines) >= wanted);
        confirmed = countSubscribed(child.kill());
      }

      try (RunningBroker broker = site.open()) {
        Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
        for (int number = confirmed - 1; number <= confirmed + 1; number++) {
          assertThat(Numbered.drain(subscribe(session, number)))
              .isEqualTo(Numbered.range(RETAINED, 2 * RETAINED));
        }
      }
    }
  }

  private static int countSubscribed(List<String> lines) {
    return (int) lines.stream().filter("subscribed"::equals).count();
  }

  private static MessageConsumer subscribe(Session session, int number) throws JMSException {
    return session.createSharedDurableConsumer(session.createTopic("t"), "s" + number);
  }

  private static void subscribeUntilKilled(Site site) throws JMSException {
    Session session = site.open().session(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createTopic("t"));
    for (long number = 0; number < 2 * RETAINED; number++) {
      producer.send(Numbered.message(session, number, Numbered.KIB));
    }
    session.commit();
    for (int number = 0; number < 200; number++) {
      subscribe(session, number).close();
      System.out.println("subscribed");
    }
  }
}
