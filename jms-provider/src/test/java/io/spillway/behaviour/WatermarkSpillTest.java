package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is in memory, what is in the spill files, and what a restart makes of them. */
class WatermarkSpillTest extends BrokerFixture {
  private static final String WATERMARKS = "highWatermark=1000&lowWatermark=200";

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void spillingStartsAtTheHighWatermarkAndReadBackAtTheLow(int mode) throws JMSException {
    start(WATERMARKS + "&prefetch=0");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(mode);
    send(session, producer, 0, 1000);
    assertThat(statistics("q").spilling()).isFalse();
    send(session, producer, 1000, 1001);
    assertThat(statistics("q").spilling()).isTrue();
    send(session, producer, 1001, 3000);
    assertThat(statistics("q").inMemory()).isEqualTo(1000);

    MessageConsumer consumer = consumer(session, "q");
    assertThat(take(consumer, 799)).isEqualTo(range(0, 799));
    idle();
    assertThat(statistics("q").inMemory()).isEqualTo(201);
    assertThat(statistics("q").messagesRead()).isZero();

    assertThat(take(consumer, 1)).containsExactly(799);
    background.finish();
    assertThat(statistics("q").inMemory()).isEqualTo(1000);
    assertThat(statistics("q").messagesRead()).isEqualTo(800);

    assertThat(drain(consumer)).isEqualTo(range(800, 3000));
    assertThat(statistics("q").spilling()).isFalse();
    assertThat(statistics("q").messagesRead()).isEqualTo(2000);
  }

  @Test
  void spillFilesRollAndAreDeletedOnceConsumed() throws Exception {
    start(WATERMARKS);
    sendNonPersistent(1000);
    assertThat(filesIn("spill")).isEmpty();
    sendNonPersistent(9000);
    idle();
    List<Path> files = filesIn("spill");
    assertThat(files).hasSizeGreaterThan(20);
    assertThat(files).allMatch(file -> file.toFile().length() <= 65 << 10);

    MessageConsumer consumer = consumer(session(), "q");
    assertThat(take(consumer, 5500)).hasSize(5500);
    idle();
    assertThat(filesIn("spill")).doesNotContainAnyElementsOf(files.subList(0, 10));
    assertThat(drain(consumer)).hasSize(4500);
    idle();
    assertThat(filesIn("spill")).hasSizeLessThanOrEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 1500, 2990})
  void aHalfConsumedBacklogResumesAtTheNextMessage(int consumed) throws JMSException {
    start(WATERMARKS);
    sendNonPersistent(3000);
    take(consumer(session(), "q"), consumed);
    broker.restart();
    assertThat(drain("q")).isEqualTo(range(consumed, 3000));
    broker.restart();
    assertThat(drain("q")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"garbled", "cut short", "missing"})
  void aDamagedCursorFileDiscardsOnlyTheNonPersistentBacklog(String damage) throws Exception {
    start(WATERMARKS);
    sendNonPersistent(3000);
    catchUp();
    send(session(), "q", 3000, 3005);
    take(consumer(session(), "q"), 1500);
    broker.close();
    Path cursors = directory.resolve("spill/cursors");
    byte[] bytes = Files.readAllBytes(cursors);
    bytes[30] ^= 1;
    switch (damage) {
      case "garbled" -> Files.write(cursors, bytes);
      case "cut short" -> Files.write(cursors, Arrays.copyOf(bytes, 20));
      default -> Files.delete(cursors);
    }

    broker.restart();
    assertThat(depth("q")).isEqualTo(5);
    assertThat(drain("q")).isEqualTo(range(3000, 3005));
    assertThat(filesIn("spill")).isEmpty();
  }

  @Test
  void oneBudgetBoundsAllQueuesAndAnIdleBacklogMakesWayForABusyQueue() throws JMSException {
    start("memoryLimit=512KB");
    fill("idle", 5000);
    fill("busy", 50);
    background.finish();
    assertThat(broker.broker().memoryUsed()).isLessThanOrEqualTo(512 << 10);
    assertThat(drain("busy")).isEqualTo(range(0, 50));
    send(session(), "busy", 0, 50);
    assertThat(statistics("busy").inMemory()).isEqualTo(50);
    assertThat(drain("idle")).isEqualTo(range(0, 5000));
  }

  @Test
  void readingAheadComesToRestWithSeveralPrioritiesOnDisk() throws JMSException {
    start("highWatermark=8&lowWatermark=4");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < 30; number++) {
      producer.send(numbered(session, number), DeliveryMode.PERSISTENT, 9 - number / 3, 0);
    }
    broker.restart();
    MessageConsumer consumer = consumer(session(), "q");
    for (int number = 0; number < 30; number++) {
      assertThat(take(consumer, 1)).containsExactly(number);
      background.finish();
    }
    assertThat(statistics("q").messagesRead()).isEqualTo(30);
  }

  private void sendNonPersistent(int count) throws JMSException {
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 0, count);
  }
}
