package io.spillway.crash;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What reclaim has copied forward survives a kill, and what it has dropped stays gone. */
class ReclaimKillTest {
  private static final String SELECTOR = "wanted = TRUE";
  private static final int STRAGGLERS = 200;

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void stragglersPinNoDiskSpaceAndSurviveAKill() throws Exception {
    leaveStragglers(Site.in(folder, "journalFileSize=256KB"), Numbered.MIB / 8, 4 * Numbered.MIB);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void stragglersPinNoDiskSpaceAndSurviveAKillAtFullSize() throws Exception {
    leaveStragglers(Site.in(folder), 10 * Numbered.MIB, Scale.FULL.restingDiskBytes());
  }

  private void leaveStragglers(Site site, long bytesBetween, long restingDiskBytes)
      throws Exception {
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = site.open();
          Session session = broker.session(AUTO_ACKNOWLEDGE);
          subscribe(session).close();
          for (int number = 0; number < STRAGGLERS; number++) {
            broker.churn(bytesBetween);
            broker.send("unread", PERSISTENT, number, number + 1);
            publish(session, number, true);
          }
          site.awaitDiskBelow(restingDiskBytes);
          ChildJvm.awaitKill();
        });

    try (RunningBroker broker = site.open()) {
      assertThat(broker.broker().recovery().rebuiltIndex()).isFalse();
      assertThat(broker.drain("churn")).isEmpty();
      assertThat(broker.drain("unread")).isEqualTo(Numbered.range(0, STRAGGLERS));
      assertThat(Numbered.drain(subscribe(broker.session(AUTO_ACKNOWLEDGE))))
          .isEqualTo(Numbered.range(0, STRAGGLERS));
    }
  }

  @Test
  @Tag("slow")
  void aSubscriptionAndItsSelectorOutliveTheirSegmentAndTheIndex() throws Exception {
    Site deleted = Site.in(folder, "journalFileSize=64KB");
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = deleted.open();
          Session session = broker.session(AUTO_ACKNOWLEDGE);
          subscribe(session).close();
          publish(session, 0, true);
          broker.churnUntilReclaimed(deleted);
          publish(session, 1, false);
          publish(session, 2, true);
          ChildJvm.awaitKill();
        });
    Site garbled = deleted.copyTo(folder.resolve("copy"));
    deleted.deleteIndex();
    garbled.garbleIndex();

    for (Site site : List.of(deleted, garbled)) {
      try (RunningBroker broker = site.open()) {
        assertThat(broker.broker().recovery().rebuiltIndex()).isTrue();
        Session session = broker.session(AUTO_ACKNOWLEDGE);
        publish(session, 3, false);
        publish(session, 4, true);
        assertThat(Numbered.drain(subscribe(session))).containsExactly(0L, 2L, 4L);
        assertThat(broker.drain("churn")).isEmpty();
      }
    }
  }

  private static MessageConsumer subscribe(Session session) throws JMSException {
    return session.createSharedDurableConsumer(session.createTopic("news"), "reader", SELECTOR);
  }

  private static void publish(Session session, long number, boolean wanted) throws JMSException {
    Message message = Numbered.message(session, number, Numbered.SMALL);
    message.setBooleanProperty("wanted", wanted);
    try (MessageProducer producer = session.createProducer(session.createTopic("news"))) {
      producer.send(message);
    }
  }
}
