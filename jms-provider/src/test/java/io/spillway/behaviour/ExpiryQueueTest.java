package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.MessageInfo;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An expired persistent message is kept, within limits, and can be put back. */
@Tag("slow")
class ExpiryQueueTest extends AdminFixture {
  private static final QueueRef EXPIRED = QueueRef.named("ExpiryQueue");
  private static final long LIFE_MILLIS = 1000;

  private void sendMortal(Destination destination, int deliveryMode, int from, int to)
      throws JMSException {
    try (Session session = transacted()) {
      MessageProducer producer = session.createProducer(destination);
      producer.setTimeToLive(LIFE_MILLIS);
      producer.setDeliveryMode(deliveryMode);
      send(session, producer, from, to);
      session.commit();
    }
  }

  private void sendMortal(String queue, int from, int to) throws JMSException {
    sendMortal(session().createQueue(queue), DeliveryMode.PERSISTENT, from, to);
  }

  @Test
  void itMovesWithItsOriginAndARetryPutsItBack() throws JMSException {
    start("highWatermark=10");
    sendMortal("q", 0, 300);
    long expiration = admin().find(Q, Selection.ALL).expiration();
    idle();
    assertThat(info().depth()).isZero();
    assertThat(info().counters().expired()).isEqualTo(300);
    assertThat(admin().overview().counters().expired()).isEqualTo(300);
    assertThat(admin().queue(EXPIRED).hasProblem()).isFalse();

    restart();
    idle();
    MessageInfo kept = admin().find(EXPIRED, Selection.ALL);
    assertThat(kept.expiration()).isZero();
    assertThat(kept.properties())
        .containsEntry("JMS_Spillway_OriginalQueue", "q")
        .containsEntry("JMS_Spillway_OriginalDestination", "q")
        .containsEntry("JMS_Spillway_OriginalExpiration", Long.toString(expiration));
    assertThat(admin().retry(EXPIRED, Selection.ALL)).isEqualTo(Outcome.of(300));
    idle();
    assertThat(drain("q")).containsExactlyInAnyOrderElementsOf(range(0, 300));
  }

  @Test
  void oneThatExpiredBeforeItWasDueStillWaitsAfterARetry() throws JMSException {
    start("");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setTimeToLive(LIFE_MILLIS);
    producer.setDeliveryDelay(60_000);
    send(session, producer, 0, 1);
    idle();
    assertThat(admin().retry(EXPIRED, Selection.ALL)).isEqualTo(Outcome.of(1));
    assertThat(drain("q")).isEmpty();
    pass(60_000);
    assertThat(drain("q")).containsExactly(0);
  }

  @Test
  void whatAConsumerPassesOverIsKeptToo() throws JMSException {
    start("");
    sendMortal("q", 0, 3);
    send(session(), "q", 3, 4);
    clock.advance(Duration.ofMillis(LIFE_MILLIS));
    assertThat(drain("q")).containsExactly(3);
    idle();
    assertThat(drain("ExpiryQueue")).isEqualTo(range(0, 3));
  }

  @Test
  void onlyWhatBothActiveMqBrokersKeepIsKept() throws JMSException {
    start("");
    Session session = session();
    Topic durable = session.createTopic("durable");
    session.createSharedDurableConsumer(durable, "s").close();
    Topic plain = session.createTopic("plain");
    Topic temporaryTopic = session.createTemporaryTopic();
    Connection stopped = broker.connection();
    stopped.createSession().createConsumer(plain);
    session.createConsumer(temporaryTopic);
    List<Destination> all =
        List.of(
            session.createQueue("q"),
            session.createTemporaryQueue(),
            durable,
            plain,
            temporaryTopic);
    for (int i = 0; i < all.size(); i++) {
      sendMortal(all.get(i), DeliveryMode.PERSISTENT, i, i + 1);
      sendMortal(all.get(i), DeliveryMode.NON_PERSISTENT, 100 + i, 101 + i);
    }
    idle();

    assertThat(browseAll(EXPIRED, "", 10)).containsExactlyInAnyOrder(0, 1, 2);
    assertThat(admin().overview().counters().expired()).isEqualTo(10);
    assertThat(admin().retry(EXPIRED, Selection.ALL))
        .extracting(Outcome::messages, Outcome::skipped)
        .containsExactly(2L, 1L);
    assertThat(drain(session.createSharedDurableConsumer(durable, "s"))).containsExactly(2);
  }

  @Test
  void noneDiscardsAndCounts() throws JMSException {
    start("expiryQueue=none");
    sendMortal("q", 0, 3);
    idle();
    assertThat(info().counters().expired()).isEqualTo(3);
    assertThat(admin().overview()).returns(0L, Overview::depth).returns(1, Overview::queues);
  }

  @Test
  void nothingGoesRoundInALoop() throws JMSException {
    start("destination.a.expiryQueue=b&destination.b.expiryQueue=a");
    sendMortal("a", 0, 1);
    sendMortal("ExpiryQueue", 1, 2);
    idle();
    idle();
    assertThat(admin().overview().counters().expired()).isEqualTo(2);
    assertThat(drain("b")).containsExactly(0);
    assertThat(admin().overview().depth()).isZero();
  }

  @Test
  void aFullExpiryQueueKeepsItsNewest() throws JMSException {
    start("destination.ExpiryQueue.maxMessages=5&destination.ExpiryQueue.whenFull=dropOldest");
    sendMortal("q", 0, 20);
    idle();
    assertThat(admin().queue(EXPIRED).counters().dropped()).isEqualTo(15);
    assertThat(drain("ExpiryQueue")).isEqualTo(range(15, 20));
  }

  @Test
  void atTheDiskFloorItStillMovesAndTheExpiryQueueMakesWayForSenders() throws JMSException {
    start("diskFloor=8MB");
    sendMortal("q", 0, 4000);
    leaveFree(8 << 20);
    idle();

    assertThat(info().depth()).isZero();
    QueueInfo kept = admin().queue(EXPIRED);
    assertThat(kept.bytes()).isBetween(1000L << 10, 1024L << 10);
    assertThat(kept.depth() + kept.counters().dropped()).isEqualTo(4000);
    assertThat(drain("ExpiryQueue")).endsWith(3999);
  }

  @Test
  void withNoRoomForACopyItIsDroppedUnlessItsExpiryQueueIsSetToKeepAll() throws JMSException {
    start("diskFloor=1MB&destination.precious.expiryQueue=DLQ");
    sendMortal("q", 0, 3);
    sendMortal("precious", 0, 3);
    leaveFree(100 << 10);
    idle();
    assertThat(info().depth()).isZero();
    assertThat(admin().queue(EXPIRED).counters().dropped()).isEqualTo(3);
    assertThat(depth("precious")).isEqualTo(3);
    assertThat(drain("precious")).isEmpty();

    leaveFree(1L << 40);
    idle();
    assertThat(drain("DLQ")).containsExactlyInAnyOrder(0, 1, 2);
  }

  /** The broker's own reserve counts as free. */
  private void leaveFree(long bytes) {
    disk.setUsableBytes(1L << 40);
    pass(0);
    disk.setUsableBytes((1L << 40) - admin().overview().diskFree() + bytes);
  }
}
