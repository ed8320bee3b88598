package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages whose time has not come, or has passed. */
class DelayAndExpiryTest extends BrokerFixture {
  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aSlowConsumerSkipsWhatHasExpiredMeanwhile(int mode) throws JMSException {
    start("highWatermark=50");
    Session session = session();
    MessageConsumer consumer = consumer(session, "q");
    sendShortLivedBetweenTwoLasting(session, producer(session, "q"), mode);
    assertThat(take(consumer, 2)).containsExactly(0, 1);
    clock.advance(Duration.ofSeconds(1));
    assertThat(drain(consumer)).containsExactly(5000);
    assertThat(depth("DLQ")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"2, journal", "1, spill"})
  void spaceReturnsBehindALastingHeadWithNoConsumer(int mode, String folder) throws Exception {
    start(
        "highWatermark=50&journalFileSize=64KB&destination.ExpiryQueue.maxMessages=10&destination.ExpiryQueue.whenFull=dropOldest");
    Session session = session();
    sendShortLivedBetweenTwoLasting(session, producer(session, "q"), mode);
    catchUp();
    assertThat(filesIn(folder)).hasSizeGreaterThan(12);
    idle();
    assertThat(depth("q")).isEqualTo(2);
    assertThat(filesIn(folder)).hasSizeLessThanOrEqualTo(6);
    assertThat(drain("q")).containsExactly(0, 5000);
    assertThat(depth("DLQ")).isZero();
  }

  @Test
  void spaceReturnsFromAnOfflineSubscriptionAfterARestart() throws Exception {
    start(
        "highWatermark=50&journalFileSize=64KB&destination.ExpiryQueue.maxMessages=10&destination.ExpiryQueue.whenFull=dropOldest");
    Session session = session();
    Topic topic = session.createTopic("t");
    session.createSharedDurableConsumer(topic, "offline").close();
    sendShortLivedBetweenTwoLasting(
        session, session.createProducer(topic), DeliveryMode.PERSISTENT);
    broker.restart();
    assertThat(filesIn("journal")).hasSizeGreaterThan(12);
    idle();
    assertThat(filesIn("journal")).hasSizeLessThanOrEqualTo(6);
    assertThat(drain(session().createSharedDurableConsumer(topic, "offline")))
        .containsExactly(0, 5000);
    assertThat(depth("DLQ")).isZero();
  }

  private static void sendShortLivedBetweenTwoLasting(
      Session session, MessageProducer producer, int mode) throws JMSException {
    for (int number = 0; number <= 5000; number++) {
      producer.send(numbered(session, number), mode, 4, number % 5000 == 0 ? 0 : 1000);
    }
  }

  @Test
  void staggeredDelaysEndOnTimeAndHoldUpNothing() throws JMSException {
    start("highWatermark=100");
    sendStaggered(5000);
    receiveStaggered(5000);
  }

  @Test
  @Tag("full-size")
  void aMillionDelaysTakeNoHeap() throws JMSException {
    start("journalFileSize=32MB&memoryLimit=16MB");
    long before = heapAfterCollection();
    sendStaggered(1_000_000);
    // The caches fill, and no more: even 16 bytes for each message would show.
    assertThat(heapAfterCollection() - before).isLessThan(16_000_000);
    receiveStaggered(1_000_000);
    assertThat(heapAfterCollection() - before).isLessThan(16_000_000);
  }

  /** Each message is numbered by its delay in milliseconds, and they are sent out of order. */
  private void sendStaggered(int count) throws JMSException {
    Session session = transacted();
    MessageProducer producer = producer(session, "q");
    for (long i = 0; i < count; i++) {
      int delay = 1 + (int) (i * 7919 % count);
      producer.setDeliveryDelay(delay);
      producer.send(numbered(session, delay));
      if (i % 500 == 499) {
        session.commit();
        background.finish();
      }
    }
    send(session(), "q", 0, 1);
    assertThat(statistics("q").inMemory()).isOne();
  }

  private void receiveStaggered(int count) throws JMSException {
    broker.restart();
    MessageConsumer consumer = consumer(session(), "q");
    assertThat(drain(consumer)).containsExactly(0);
    assertThat(statistics("q").messagesRead()).isOne();
    for (int elapsed = 0; elapsed < count; elapsed += 500) {
      pass(500);
      assertThat(drain(consumer).stream().sorted().toList())
          .isEqualTo(range(elapsed + 1, elapsed + 501));
    }
    assertThat(statistics("q").messagesRead()).isLessThan(2L * count);
  }

  private static long heapAfterCollection() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void theEndOfADelayWakesAWaitingReceiver() throws JMSException {
    startLive("");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(100);
    send(session, producer, 0, 1);
    Message message = consumer(session, "q").receive();
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(message.getJMSDeliveryTime());
  }

  @Test
  void aSubscriberWhoComesAfterADelayedPublishGetsNothing() throws JMSException {
    start("");
    Session session = session();
    Topic topic = session.createTopic("t");
    MessageConsumer early = session.createConsumer(topic);
    MessageProducer producer = session.createProducer(topic);
    producer.setDeliveryDelay(1000);
    send(session, producer, 0, 1);
    MessageConsumer late = session.createConsumer(topic);
    assertThat(drain(early)).isEmpty();
    pass(1000);
    assertThat(drain(early)).containsExactly(0);
    assertThat(drain(late)).isEmpty();
  }
}
