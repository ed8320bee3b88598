package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a kill does to delivery: flags, attempts, dead letters, duplicates and non-persistent
 * messages.
 */
class DeliveryKillTest {
  @TempDir Path folder;

  @Test
  @Tag("slow")
  void aHalfConsumedNonPersistentBacklogIsGoneAfterAKill() throws Exception {
    Site site = Site.in(folder, "highWatermark=1000", "lowWatermark=200", "spillFileSize=64KB");
    try (RunningBroker broker = site.open()) {
      broker.send("work", NON_PERSISTENT, 0, 10_000);
      broker.send("work", PERSISTENT, 10_000, 10_001);
    }
    ChildJvm.crash(
        folder,
        () -> {
          Session session = site.open().session(AUTO_ACKNOWLEDGE);
          Numbered.expect(session.createConsumer(session.createQueue("work")), 0, 5000);
          ChildJvm.awaitKill();
        });

    try (RunningBroker broker = site.open()) {
      assertThat(broker.depth("work")).isOne();
      assertThat(broker.drain("work")).containsExactly(10_000L);
      assertThat(site.files())
          .noneMatch(file -> file.startsWith(site.directory().toPath().resolve("spill")));
    }
  }

  @Test
  void whatMayHaveBeenDeliveredIsFlaggedAndKeepsItsAttempts() throws Exception {
    Site site = Site.in(folder, "maxDeliveries=2");
    try (RunningBroker broker = site.open()) {
      broker.send("read", PERSISTENT, 0, 1);
      broker.send("unread", PERSISTENT, 0, 1);
    }
    for (int kill = 0; kill < 2; kill++) {
      ChildJvm.crash(
          folder,
          () -> {
            Session session = site.open().session(SESSION_TRANSACTED);
            Numbered.expect(session.createConsumer(session.createQueue("read")), 0, 1);
            ChildJvm.awaitKill();
          });
    }

    try (RunningBroker broker = site.open()) {
      Session session = broker.session(SESSION_TRANSACTED);
      Message unread = session.createConsumer(session.createQueue("unread")).receiveNoWait();
      assertThat(unread.getJMSRedelivered()).isFalse();
      assertThat(unread.getIntProperty("JMSXDeliveryCount")).isOne();
      session.commit();

      MessageConsumer consumer = session.createConsumer(session.createQueue("read"));
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(consumer.receiveNoWait().getJMSRedelivered()).isTrue();
        session.rollback();
      }
      assertThat(broker.drain("DLQ")).containsExactly(0L);

      broker.send("read", PERSISTENT, 1, 2);
      assertThat(consumer.receiveNoWait().getJMSRedelivered()).as("sent after the kill").isFalse();
    }
  }

  @Test
  @Tag("slow")
  void aMessageIsADeadLetterExactlyOnceWheneverTheKillComes() throws Exception {
    Site site = Site.in(folder, "maxDeliveries=2", "journalFileSize=64KB");
    int count = 20_000;
    try (RunningBroker broker = site.open()) {
      broker.send("poison", PERSISTENT, 0, count);
    }
    int reported;
    try (ChildJvm child =
        ChildJvm.start(
            folder,
            () -> {
              Session session = site.open().session(SESSION_TRANSACTED);
              MessageConsumer consumer = session.createConsumer(session.createQueue("poison"));
              while (true) {
                Message message = consumer.receive();
                session.rollback();
                if (message.getJMSRedelivered()) {
                  System.out.println("dead");
                }
              }
            })) {
      child.awaitOutput(lines -> lines.size() >= 300);
      reported = Collections.frequency(child.kill(), "dead");
    }

    try (RunningBroker broker = site.open()) {
      Session session = broker.session(AUTO_ACKNOWLEDGE);
      var letter =
          (Message)
              session.createBrowser(session.createQueue("DLQ")).getEnumeration().nextElement();
      assertThat(letter.getStringProperty("JMS_Spillway_OriginalDestination")).isEqualTo("poison");
      assertThat(letter.getStringProperty("JMS_Spillway_DeadLetterReason"))
          .contains("maxDeliveries=2");
      List<Long> dead = broker.drain("DLQ");
      assertThat(dead)
          .hasSizeBetween(reported, reported + 1)
          .isEqualTo(Numbered.range(0, dead.size()));
      assertThat(broker.drain("poison")).isEqualTo(Numbered.range(dead.size(), count));
    }
  }

  @Test
  void aDuplicateIdSharesTheFateOfItsMessage() throws Exception {
    Site site = Site.in(folder, "largeTransactionMessages=2");
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = site.open();
          Session plain = broker.session(AUTO_ACKNOWLEDGE);
          sendWithId(plain, 0);
          assertThat(broker.drain("orders")).containsExactly(0L);
          Session transacted = broker.session(SESSION_TRANSACTED);
          sendWithId(transacted, 1);
          transacted.commit();
          sendWithId(transacted, 2); // On disk, but never committed.
          sendWithId(plain, 3);
          ChildJvm.awaitKill();
        });

    try (RunningBroker broker = site.open()) {
      Session session = broker.session(AUTO_ACKNOWLEDGE);
      for (int number = 0; number < 5; number++) {
        sendWithId(session, number);
      }
      assertThat(broker.drain("orders")).containsExactly(1L, 3L, 2L, 4L);
    }
  }

  private static void sendWithId(Session session, long number) throws JMSException {
    Message message = Numbered.message(session, number, Numbered.SMALL);
    message.setStringProperty("_AMQ_DUPL_ID", "order-" + number);
    session.createProducer(session.createQueue("orders")).send(message);
  }
}
