package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backlog that is not for a consumer is read once, whatever happens around it. */
class RescanTest extends BrokerFixture {
  private static final int DEPTH = 3000;

  @Test
  @Tag("in-process")
  void anEqualitySelectorDoesNotReadOrStepOverDelayedMessages() throws JMSException {
    start("highWatermark=100");
    Session session = transacted();
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < DEPTH; number++) {
      producer.setDeliveryDelay(10L * (number + 1));
      send(session, producer, number, number + 1, (m, n) -> m.setStringProperty("kind", "mail"));
    }
    session.commit();
    producer.setDeliveryDelay(0);
    MessageConsumer consumer = consumer(session(), "q", "kind = 'mail'");

    for (int round = 0; round < 10; round++) {
      int number = DEPTH + round;
      send(session, producer, number, number + 1, (m, n) -> m.setStringProperty("kind", "mail"));
      session.commit();
      pass(10);
      long steps = clock.readings();
      assertThat(drain(consumer)).containsExactly(round, number);
      assertThat(clock.readings() - steps).isLessThan(40);
    }
    assertThat(read()).isLessThanOrEqualTo(20);
  }

  @Test
  void aTreeFindsAMessageThatWasDelayedWhileItWasBuilt() throws JMSException {
    start("highWatermark=100");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(1000);
    send(session, producer, -1, 0);
    fill("q", DEPTH);
    assertThat(drain(consumer(session, "q", "n = -2"))).isEmpty();
    pass(1000);
    long before = read();
    assertThat(drain(consumer(session, "q", "n = -1"))).containsExactly(-1);
    assertThat(read() - before).isLessThanOrEqualTo(1);
  }

  @Test
  void aMatchNearTheFrontBuildsNoTree() throws JMSException {
    start("highWatermark=100");
    fill("q", DEPTH);
    assertThat(take(consumer(session(), "q", "n = 110"), 1)).containsExactly(110);
    idle();
    assertThat(read()).isLessThan(DEPTH / 2);
  }

  @Test
  void groupsThatEndCauseNoRescanOfAStalledOne() throws JMSException {
    MessageConsumer[] workers = behindAStalledGroup();
    Session session = session();
    long before = read();
    for (int round = 0; round < 20; round++) {
      String group = "g" + round % 3;
      int first = DEPTH + 2 * round;
      send(
          session,
          producer(session, "q"),
          first,
          first + 2,
          (message, number) -> {
            message.setStringProperty("JMSXGroupID", group);
            message.setIntProperty("JMSXGroupSeq", number == first ? 1 : -1);
          });
      MessageConsumer owner = workers[round % 2];
      assertThat(take(owner, 1)).containsExactly(first);
      assertThat(drain(workers[1 - round % 2])).isEmpty();
      assertThat(drain(owner)).containsExactly(first + 1);
    }
    assertThat(read() - before).isLessThan(200);
  }

  @Test
  void aConsumerThatClosesCausesNoRescanOfAnothersStalledGroup() throws JMSException {
    MessageConsumer[] workers = behindAStalledGroup();
    Session session = session();
    long before = read();
    Setup grouped = (message, number) -> message.setStringProperty("JMSXGroupID", "g");
    send(session, producer(session, "q"), DEPTH, DEPTH + 2, grouped);
    assertThat(take(workers[0], 1)).containsExactly(DEPTH);
    assertThat(drain(workers[1])).isEmpty();
    workers[0].close();
    assertThat(drain(workers[1])).containsExactly(DEPTH + 1);
    assertThat(read() - before).isLessThan(20);
  }

  private MessageConsumer[] behindAStalledGroup() throws JMSException {
    start("highWatermark=100&prefetch=0");
    fill("q", DEPTH, (message, number) -> message.setStringProperty("JMSXGroupID", "stalled"));
    assertThat(take(consumer(transacted(), "q"), 1)).containsExactly(0);
    MessageConsumer[] workers = {consumer(session(), "q"), consumer(session(), "q")};
    for (MessageConsumer worker : workers) {
      assertThat(drain(worker)).isEmpty();
    }
    return workers;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100})
  void aRollbackCausesNoRescan(int redeliveryDelay) throws JMSException {
    start("highWatermark=100&redeliveryDelay=" + redeliveryDelay);
    fill("q", DEPTH);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q", "n BETWEEN 500 AND 501");
    assertThat(drain(consumer)).containsExactly(500, 501);
    long before = read();
    for (int round = 0; round < 5; round++) {
      session.rollback();
      pass(redeliveryDelay);
      assertThat(drain(consumer)).containsExactly(500, 501);
    }
    assertThat(read() - before).isLessThan(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void groupsThatKeepFailingCauseNoRescanAndThenResumeInOrder(int groups) throws JMSException {
    start("highWatermark=100&prefetch=0&redeliveryDelay=100&maxDeliveries=100");
    fill(
        "q",
        DEPTH,
        (message, number) -> message.setStringProperty("JMSXGroupID", "g" + number % groups));
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    MessageConsumer other = consumer(session(), "q");
    long before = 0;
    for (int round = 0; round < 10; round++) {
      for (int group = 0; group < groups; group++) {
        assertThat(take(consumer, 1)).containsExactly(group);
        session.rollback();
      }
      send(session(), "q", DEPTH + round, DEPTH + round + 1);
      assertThat(drain(consumer)).containsExactly(DEPTH + round);
      session.commit();
      assertThat(drain(other)).isEmpty();
      before = round == 0 ? read() : before;
      pass(100);
      assertThat(drain(other)).isEmpty();
    }
    assertThat(read() - before).isLessThan(DEPTH / 2);

    assertThat(take(consumer, 700)).isEqualTo(IntStream.range(0, 700).boxed().toList());
    session.commit();
    consumer.close();
    assertThat(drain(other)).isEqualTo(IntStream.range(700, DEPTH).boxed().toList());
  }

  @Test
  void aConsumerForEachPollScansOnce() throws JMSException {
    start("highWatermark=100");
    fill("q", DEPTH);
    Session session = session();
    for (int number = DEPTH; number < DEPTH + 5; number++) {
      send(session, "q", number, number + 1);
      try (MessageConsumer consumer = consumer(session, "q", "n >= " + DEPTH)) {
        assertThat(drain(consumer)).containsExactly(number);
      }
    }
    assertThat(read()).isLessThan(DEPTH + 100);
  }

  private long read() {
    return statistics("q").messagesRead();
  }
}
