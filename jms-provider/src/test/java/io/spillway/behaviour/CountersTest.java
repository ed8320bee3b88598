package io.spillway.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.Counters;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Messages that leave the usual path are counted, and summed up in the log. */
class CountersTest extends AdminFixture {
  @Test
  void eachKindIsCountedForItsQueueAndForTheBroker() throws JMSException {
    start(
        "maxDeliveries=3&destination.q.maxMessages=2&destination.q.whenFull=dropOldest&sendTimeout=0");
    Session session = session();
    send(session, "q", 0, 5);
    disk.setUsableBytes(0);
    pass(1000);
    assertThatThrownBy(() -> send(session, "q", 5, 6)).hasMessageContaining("diskFloor");
    disk.setUsableBytes(1L << 40);
    Session failing = transacted();
    MessageConsumer consumer = consumer(failing, "q");
    for (int attempt = 0; attempt < 3; attempt++) {
      assertThat(drain(consumer)).containsExactly(3, 4);
      failing.rollback();
    }
    consumer.close();
    MessageProducer mortal = producer(session, "q");
    mortal.setTimeToLive(1000);
    send(
        session, mortal, 0, 2, (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "x"));
    idle();

    var expected = new Counters(1, 2, 4, 4, 1);
    assertThat(info().counters()).isEqualTo(expected);
    assertThat(admin().queue(DLQ).counters()).isEqualTo(new Counters(0, 0, 0, 0, 0));
    admin().delete(Q);
    assertThat(admin().overview().counters()).isEqualTo(expected);
  }

  @Test
  void theLogHasOneLineAMinuteAndMissesNoMessage() throws JMSException {
    start("maxMessages=1&whenFull=dropOldest");
    var log = new ByteArrayOutputStream();
    PrintStream usual = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      Session session = session();
      send(session, "a\nb", 0, 1);
      for (int second = 0; second < 70; second++) {
        send(session, "a\nb", 0, 1);
        pass(1000);
      }
      broker.close();
    } finally {
      System.setErr(usual);
    }

    List<String> lines =
        log.toString(UTF_8).lines().filter(line -> line.contains("Dropped")).toList();
    assertThat(lines).hasSize(3).allMatch(line -> line.contains("Queue 'a\\nb'"));
    assertThat(lines.get(0)).contains("1 more, 1 since");
    assertThat(lines.get(2)).contains("70 since");
  }
}
