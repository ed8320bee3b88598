package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Selectors, priorities and groups see the whole queue, and not only what is in memory. */
class DeepQueueTest extends BrokerFixture {
  @Test
  void aSelectorFindsItsMessageBehindManyAndNeverScansThemAgain() throws JMSException {
    start("highWatermark=100");
    selectBehind(5000);
  }

  @Test
  void aLookUpByCorrelationIdReadsOneMessage() throws JMSException {
    start("highWatermark=100");
    lookUpAmong(5000);
  }

  @Test
  @Tag("full-size")
  void selectorsAndLookUpsWorkAmongAMillionMessages() throws JMSException {
    startLive("journalFileSize=32MB");
    selectBehind(1_000_000);
    lookUpAmong(1_000_000);
  }

  private void selectBehind(int count) throws JMSException {
    fill("rejected", count);
    Session session = session();
    MessageConsumer consumer = consumer(session, "rejected", "n >= " + count);
    assertThat(consumer.receiveNoWait()).isNull();
    long read = statistics("rejected").messagesRead();
    assertThat(read).isLessThanOrEqualTo(count);

    for (int number = count; number < count + 10; number++) {
      send(session, "rejected", number, number + 1);
      assertThat(drain(consumer)).containsExactly(number);
    }
    assertThat(statistics("rejected").messagesRead() - read).isLessThanOrEqualTo(10);
  }

  private void lookUpAmong(int count) throws JMSException {
    Setup correlated = (message, number) -> message.setJMSCorrelationID("id-" + number);
    fill("replies", count, correlated);
    Session session = session();
    assertThat(lookUp(session, "JMSCorrelationID = 'none'")).isEmpty();
    assertThat(statistics("replies").messagesRead()).isLessThanOrEqualTo(count + 2048);
    // This finishes the tree, if the monitor has not.
    assertThat(lookUp(session, "JMSCorrelationID = 'nor this'")).isEmpty();
    long read = statistics("replies").messagesRead();

    send(session, producer(session, "replies"), count, count + 1, correlated);
    for (int i = 0; i < 100; i++) {
      int number = count - i * (count / 100);
      assertThat(lookUp(session, "JMSCorrelationID = 'id-" + number + "'")).containsExactly(number);
    }
    assertThat(lookUp(session, "JMSCorrelationID = 'id-999' OR JMSCorrelationID = 'id-777'"))
        .containsExactly(777, 999);
    assertThat(statistics("replies").messagesRead() - read).isLessThanOrEqualTo(102);
  }

  private static List<Integer> lookUp(Session session, String selector) throws JMSException {
    try (MessageConsumer consumer = consumer(session, "replies", selector)) {
      return drain(consumer);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void anUrgentMessageOvertakesASpilledBacklogAlsoAfterARestart(int mode) throws JMSException {
    start("highWatermark=100");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(mode);
    producer.setPriority(1);
    send(session, producer, 3, 1000);
    producer.setPriority(9);
    send(session, producer, 0, 3);
    assertThat(take(consumer(session, "q"), 1)).containsExactly(0);
    broker.restart();
    assertThat(drain("q")).isEqualTo(range(1, 1000));
  }

  @Test
  void aStalledGroupHoldsUpNoOtherAndMovesOnInOrderWhenItsOwnerCloses() throws JMSException {
    start("highWatermark=100");
    fill("q", 3010, (message, n) -> message.setStringProperty("JMSXGroupID", n < 3000 ? "a" : "b"));
    Session stalled = broker.session(Session.CLIENT_ACKNOWLEDGE);
    assertThat(take(consumer(stalled, "q"), 1)).containsExactly(0);

    MessageConsumer other = consumer(session(), "q");
    assertThat(drain(other)).isEqualTo(range(3000, 3010));
    long read = statistics("q").messagesRead();
    idle();
    assertThat(other.receiveNoWait()).isNull();
    assertThat(statistics("q").messagesRead()).isEqualTo(read);

    stalled.close();
    assertThat(drain(other)).isEqualTo(range(0, 3000));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10_000})
  void aGroupStaysWithATransactionWhoseConsumerHasClosed(int threshold) throws JMSException {
    start("largeTransactionMessages=" + threshold);
    fill("q", 4, (message, number) -> message.setStringProperty("JMSXGroupID", "a"));
    fill("other", 5);
    Session session = transacted();
    try (MessageConsumer first = consumer(session, "q")) {
      assertThat(take(first, 2)).containsExactly(0, 1);
    }
    assertThat(drain(consumer(session, "other"))).hasSize(5);

    MessageConsumer second = consumer(session(), "q");
    assertThat(second.receiveNoWait()).isNull();
    session.rollback();
    assertThat(drain(second)).isEqualTo(range(0, 4));
  }

  @Test
  void eachWorkingConsumerGetsAJobAndAnIdleOneStrandsNone() throws Exception {
    startLive("");
    assertThat(consumer(session(), "jobs").receive(1)).isNull();
    fill("jobs", 3);
    var finished = new CountDownLatch(1);
    List<Message> begun = new CopyOnWriteArrayList<>();
    try {
      for (int worker = 1; worker <= 3; worker++) {
        consumer(session(), "jobs")
            .setMessageListener(
                job -> {
                  begun.add(job);
                  eventually().until(() -> finished.getCount() == 0);
                });
        eventually().until(begun::size, Integer.valueOf(worker)::equals);
      }
    } finally {
      finished.countDown();
    }
    eventually().until(() -> depth("jobs") == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"memoryLimit=1", "memoryLimit=1MB"})
  void aNewConsumerAlwaysFindsWhatWasJustSent(String settings) throws JMSException {
    startLive(settings);
    Session session = session();
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < 1000; number++) {
      producer.setDeliveryMode(
          number % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
      producer.send(numbered(session, number));
      try (MessageConsumer consumer = consumer(session, "q")) {
        assertThat(numberOf(consumer.receiveNoWait())).isEqualTo(number);
      }
    }
  }
}
