package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pause lasts until an operator ends it. */
class PauseTest extends AdminFixture {
  @Test
  void aQueueStaysPausedAcrossRestartsUntilItIsResumed() throws JMSException {
    start("");
    fill("q", 3);
    admin().pause(Q);
    restart();
    assertThat(drain("q")).isEmpty();
    admin().resume(Q);
    restart();
    assertThat(drain("q")).isEqualTo(range(0, 3));
  }

  @Test
  void aQueueThatHasNeverHadAMessageStaysPaused() throws JMSException {
    start("");
    drain("q");
    admin().pause(Q);
    restart();
    fill("q", 3);
    restart();
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aQueueThatWasPausedWhenItSpilledStaysResumed() throws JMSException {
    start("highWatermark=2");
    drain("q");
    admin().pause(Q);
    restart();
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 0, 5);
    admin().resume(Q);
    restart();
    assertThat(drain("q")).isEqualTo(range(0, 5));
  }

  @Test
  void aPauseIsOnDiskWhenItReturnsAndOutlivesReclaim(@TempDir Path copy) throws JMSException {
    start("");
    fill("q", 1);
    long syncs = disk.syncs();
    admin().pause(Q);
    assertThat(disk.syncs()).isGreaterThan(syncs);
    for (int round = 0; round < 4; round++) {
      fill("churn", 2000);
      admin().purge(QueueRef.named("churn"), Selection.ALL);
      idle();
    }
    // A backup is the journal as a crash would leave it, with no index.
    admin().backup(copy.toString());
    try (var crashed = new TestBroker(copy, "")) {
      assertThat(crashed.broker().admin().queue(Q).paused()).isTrue();
    }
  }

  @Test
  void aDurableSubscriptionStaysPausedEvenIfItsSelectorChanges() throws JMSException {
    start("");
    subscribe(null).close();
    admin().pause(admin().queues(QueueQuery.deepest(1)).queues().get(0).ref());
    restart();
    for (String selector : new String[] {null, "n >= 0"}) {
      MessageConsumer consumer = subscribe(selector);
      Session session = session();
      send(session, session.createProducer(session.createTopic("t")), 0, 2);
      assertThat(drain(consumer)).isEmpty();
      restart();
    }
    admin().resume(admin().queues(QueueQuery.deepest(1)).queues().get(0).ref());
    restart();
    assertThat(drain(subscribe("n >= 0"))).isEqualTo(range(0, 2));
  }

  @Test
  void aDeletedQueueComesBackUnpaused() throws JMSException {
    start("");
    fill("q", 1);
    admin().pause(Q);
    admin().delete(Q);
    restart();
    fill("q", 1);
    assertThat(drain("q")).containsExactly(0);
  }

  private MessageConsumer subscribe(String selector) throws JMSException {
    Session session = session();
    return session.createSharedDurableConsumer(session.createTopic("t"), "s", selector);
  }
}
