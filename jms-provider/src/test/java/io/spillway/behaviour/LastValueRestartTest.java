package io.spillway.behaviour;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.Selection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A deep last-value queue is in use after a restart before it has read its backlog. */
class LastValueRestartTest extends AdminFixture {
  private static final String ON = "destination.q.lastValueKey=k&highWatermark=20&lowWatermark=5";
  private static final int DEPTH = 1500;
  private static final int LAST = DEPTH - 1;

  private void fillWithDistinctValues(String options) throws JMSException {
    start(options);
    fill("q", DEPTH, (message, number) -> message.setIntProperty("k", number));
  }

  private void put(int number, int key, int mode, int priority, long delay) throws JMSException {
    try (Session session = session()) {
      MessageProducer producer = producer(session, "q");
      Message message = numbered(session, number);
      message.setIntProperty("k", key);
      producer.setDeliveryDelay(delay);
      producer.send(message, mode, priority, 0);
    }
    catchUp();
  }

  private int next() throws JMSException {
    try (Session session = session();
        MessageConsumer consumer = consumer(session, "q")) {
      return numberOf(consumer.receiveNoWait());
    }
  }

  private void letItReadItsBacklog() {
    for (int step = 0; step < 30; step++) {
      pass(1);
    }
  }

  private static List<Integer> rangeThen(int from, int to, Integer... more) {
    List<Integer> numbers = new ArrayList<>(range(from, to));
    numbers.addAll(List.of(more));
    return numbers;
  }

  @Test
  void theFirstSendAndReceiveReadLittleAndNobodySeesAReplacedValue() throws JMSException {
    fillWithDistinctValues(ON + "&maxMessages=2000");
    restart();

    put(-1, 0, PERSISTENT, 4, 0);
    put(-2, LAST, PERSISTENT, 4, 0);

    assertThat(next()).isEqualTo(1);
    assertThat(statistics("q").messagesRead()).isLessThan(DEPTH / 4);
    assertThat(browse(session(), "q", null)).isEqualTo(rangeThen(2, LAST, -1, -2));
    assertThat(browseAll(Q, "", 500)).isEqualTo(rangeThen(2, LAST, -1, -2));
    letItReadItsBacklog();
    assertThat(depth("q")).isEqualTo(DEPTH - 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {PERSISTENT, NON_PERSISTENT})
  void aValueStaysReplacedIfItsSuccessorIsConsumedBeforeItIsFound(int mode) throws JMSException {
    fillWithDistinctValues(ON);
    restart();
    put(-1, LAST, mode, 9, 0);
    assertThat(next()).isEqualTo(-1);
    put(-2, LAST, mode, 0, 0);
    restart();
    put(-3, LAST, mode, 9, 0);
    assertThat(next()).isEqualTo(-3);

    restart();

    assertThat(drain("q")).isEqualTo(range(0, LAST));
  }

  @Test
  void aDelayThatEndsWhileTheBrokerIsDownReplacesTheFirstMessage() throws JMSException {
    fillWithDistinctValues(ON);
    put(-1, 0, PERSISTENT, 4, 5000);
    broker.close();
    clock.advance(Duration.ofSeconds(6));
    start(ON);

    assertThat(next()).isEqualTo(1);
    assertThat(statistics("q").messagesRead()).isLessThan(DEPTH / 4);
  }

  @Test
  void aFullQueueLooksForTheMessageThatASendReplaces() throws JMSException {
    fillWithDistinctValues(ON + "&whenFull=fail&maxMessages=" + DEPTH);
    restart();

    put(-1, LAST, PERSISTENT, 4, 0);

    assertThatThrownBy(() -> put(-2, DEPTH, PERSISTENT, 4, 0))
        .isInstanceOf(ResourceAllocationException.class);
    assertThat(depth("q")).isEqualTo(DEPTH);
  }

  @Test
  void aMarkUnderAnotherKeyIsNotTrusted() throws JMSException {
    fillWithDistinctValues(ON);
    broker.close();
    start("destination.q.lastValueKey=JMSPriority");

    assertThat(next()).isEqualTo(LAST);
    assertThat(admin().purge(Q, Selection.ALL).messages()).isZero();
  }
}
