package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a job fires, and what its copies are like. */
class ScheduleTest extends JobFixture {
  /** Lets seconds pass one by one, and returns the second at which each copy came. */
  private List<Integer> secondsOfCopies(int seconds) {
    List<Integer> times = new ArrayList<>();
    for (int second = 0; second <= seconds; second++) {
      pass(second == 0 ? 0 : 1000);
      times.addAll(
          Collections.nCopies((int) (depth("q") - info().delayed()) - times.size(), second));
    }
    return times;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # cron    | delay | period | repeat | the seconds of the copies | jobs left
                    | 3000  | 10000  | 2      | [3, 13, 23]               | 0
                    |       | 10000  | 2      | [10, 20, 30]              | 0
                    | 3000  |        | 2      | [3, 3, 3]                 | 0
                    | 3000  | 50000  | -1     | [3, 53, 103, 153]         | 1
                    | 3000  | 10000  | 0      | [3]                       | 0
                    |       |        | 5      | [0]                       | 0
          * * * * * |       |        |        | [60, 120]                 | 1
          * * * * * | 5000  |        |        | [65, 120]                 | 1
          * * * * * | 1000  | 2000   | 2      | [61, 63, 65, 121, 123, 125] | 1
          * * * * * | 1000  | 40000  | 2      | [61, 101, 121, 141, 161]  | 2
          """)
  void copiesComeWhenClassicsPropertiesSay(
      String cron, Long delay, String period, Integer repeat, String expected, int left)
      throws JMSException {
    start("");
    schedule("q", 0, CRON, cron, DELAY, delay, PERIOD, period, REPEAT, repeat);

    assertThat(secondsOfCopies(170)).hasToString(expected);
    assertThat(jobs()).hasSize(left);
  }

  @Test
  void aCronMessageForTheFirstOfJulyComesOnTheFirstOfJuly() throws JMSException {
    start("");
    schedule("q", 7, CRON, "0 0 1 7 *");

    for (int year = 2027; year <= 2028; year++) {
      long july =
          LocalDate.of(year, 7, 1).atStartOfDay(ZoneId.systemDefault()).toInstant().toEpochMilli();
      assertThat(jobs().get(0).delayedUntil()).isEqualTo(july);
      restart();
      pass(july - 1 - clock.millis());
      assertThat(drain("q")).isEmpty();
      pass(1);
      assertThat(drain("q")).containsExactly(7);
    }
  }

  @Test
  void eachCopyHasANewIdTheJobsIdAndALifeOfItsOwn() throws JMSException {
    start("");
    Session session = session();
    Message sent = job(session, 1, DELAY, 5000, PERIOD, 5000, REPEAT, 1, "JMSXGroupID", "g");
    sent.setJMSCorrelationID("c");
    producer(session, "q").send(sent, DeliveryMode.PERSISTENT, 7, 2000);
    List<String> ids = new ArrayList<>(List.of(sent.getJMSMessageID()));
    MessageConsumer consumer = consumer(session, "q");

    for (int i = 0; i < 2; i++) {
      pass(5000);
      Message copy = consumer.receiveNoWait();
      ids.add(copy.getJMSMessageID());
      assertThat(copy.getStringProperty(JOB_ID)).isEqualTo(sent.getJMSMessageID());
      assertThat(List.<Object>copyOf(Collections.list((Enumeration<?>) copy.getPropertyNames())))
          .containsExactlyInAnyOrder(NUMBER, JOB_ID, "JMSXGroupID", "JMSXDeliveryCount");
      assertThat(copy.getJMSExpiration()).isEqualTo(clock.millis() + 2000);
      assertThat(copy.getJMSTimestamp()).isEqualTo(clock.millis());
      assertThat(copy.getJMSDeliveryTime()).isEqualTo(clock.millis());
      assertThat(copy.getJMSPriority()).isEqualTo(7);
      assertThat(copy.getJMSCorrelationID()).isEqualTo("c");
      assertThat(copy.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
      assertThat(copy.getJMSRedelivered()).isFalse();
      assertThat(copy.getBody(String.class)).isEqualTo(sent.getBody(String.class));
    }
    assertThat(ids).doesNotHaveDuplicates();
  }

  @Test
  void aJobWithNoIdOrTimestampStillHasAnIdAndATimeToLive() throws JMSException {
    start("");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDisableMessageID(true);
    producer.setDisableMessageTimestamp(true);
    producer.send(job(session, 1, CRON, "* * * * *"), DeliveryMode.NON_PERSISTENT, 4, 2000);
    pass(MINUTE);

    Message copy = consumer(session, "q").receiveNoWait();
    assertThat(copy.getStringProperty(JOB_ID))
        .startsWith("ID:")
        .isEqualTo(jobs().get(0).messageId());
    assertThat(copy.getJMSExpiration()).isEqualTo(clock.millis() + 2000);
    assertThat(copy.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
  }

  @Test
  void aCopyThatIsSentOnIsNotScheduledAgain() throws JMSException {
    start("");
    schedule("q", 1, CRON, "* * * * *");
    pass(MINUTE);
    Session session = session();
    producer(session, "next").send(consumer(session, "q").receiveNoWait());

    assertThat(drain("next")).containsExactly(1);
    assertThat(jobs()).hasSize(1);
  }

  @Test
  void aProducersDelayPutsOffTheWholeSchedule() throws JMSException {
    start("");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(70_000);
    producer.send(job(session, 1, CRON, "* * * * *"));
    producer.send(job(session, 2, PERIOD, 5000, REPEAT, 1));

    assertThat(secondsOfCopies(130)).containsExactly(70, 75, 120);
  }

  @Test
  void afterAStopEachJobFiresOnceAndLosesNoRepeat() throws JMSException {
    start("");
    schedule("q", 1, CRON, "* * * * *");
    schedule("q", 2, PERIOD, 10_000, REPEAT, 2);
    closeAdmin();
    broker.close();
    clock.advance(Duration.ofHours(5).plusSeconds(30));
    start("");

    assertThat(secondsOfCopies(40)).containsExactly(0, 0, 10, 20, 30);
    assertThat(drain("q")).containsExactly(1, 2, 2, 2, 1);
  }

  @Test
  void aLateFiringDoesNotMoveTheNext() throws JMSException {
    start("");
    schedule("q", 1, PERIOD, 10_000, REPEAT, -1);
    pass(13_000);

    assertThat(jobs().get(0).delayedUntil()).isEqualTo(clock.millis() + 7000);
  }

  @Test
  void aClockThatIsSetBackRepeatsNoFiring() throws JMSException {
    start("");
    schedule("q", 1, CRON, "* * * * *");
    pass(MINUTE);
    clock.advance(Duration.ofSeconds(-30));

    assertThat(secondsOfCopies(100)).containsExactly(0, 90);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 12 * * ? |      |      | needs 5 fields
          61 * * * *   |      |      | 61
          0 0 30 2 *   |      |      | No such time will come
          * * * * *    | 1000 | -1   | cannot be negative beside
                       | soon | 1    | must be a number of milliseconds
                       | 1000 | many | must be a number of repeats
                       | -5   | 1    | cannot be negative
                       | 0    | -1   | must be 1 or more
          """)
  void aBadScheduleIsRefusedAtTheSendWithTheCause(
      String cron, String period, String repeat, String cause) throws JMSException {
    start("");
    for (Session session : List.of(session(), transacted())) {
      MessageProducer producer = producer(session, "q");
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      send(session, producer, 0, 2); // A remote client now streams its sends to this queue.
      Message bad = job(session, 9, CRON, cron, PERIOD, period, REPEAT, repeat);
      assertThatThrownBy(() -> producer.send(bad))
          .isInstanceOf(MessageFormatException.class)
          .hasMessageContaining(cause);
      if (session.getTransacted()) {
        session.commit();
      }
      catchUp();
    }
    assertThat(drain("q")).containsExactly(0, 1, 0, 1);
    assertThat(jobs()).isEmpty();
  }

  @Test
  void theBrokersOwnThreadWakesAWaitingConsumer() throws JMSException {
    startLive("persistent=false");
    Session session = session();
    MessageConsumer consumer = consumer(session, "q");
    schedule("q", 1, PERIOD, 20, REPEAT, 4);

    for (int i = 0; i < 5; i++) {
      assertThat(numberOf(consumer.receive(PATIENCE_MILLIS))).isOne();
    }
    assertThat(jobs()).isEmpty();
  }
}
