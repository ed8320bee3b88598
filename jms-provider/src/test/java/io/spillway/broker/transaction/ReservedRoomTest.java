package io.spillway.broker.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ReservedRoomTest {
  private static final int THREADS = 4;
  private static final int BATCH = 10;

  @TempDir Path directory;

  /** Each thread takes out what it put in before it sends more, so there is always just room. */
  @ParameterizedTest
  @CsvSource({"true, 1000", "false, 1000", "true, 2"})
  void aCommitThatIsArrivingIsNotCountedTwice(boolean persistent, int largeAt) throws Exception {
    String options =
        "whenFull=fail&maxMessages=" + THREADS * BATCH + "&largeTransactionMessages=" + largeAt;
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (var broker = new TestBroker(directory, options)) {
      Callable<Void> task = () -> sendAndReceive(broker, persistent);
      for (Future<Void> result : threads.invokeAll(Collections.nCopies(THREADS, task))) {
        result.get();
      }
      assertThat(broker.broker().statistics("work").depth()).isZero();

      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageProducer producer = session.createProducer(session.createQueue("work"));
      for (int i = 0; i < THREADS * BATCH; i++) {
        producer.send(session.createMessage());
      }
      assertThatThrownBy(() -> producer.send(session.createMessage()))
          .hasMessageContaining("is full");
    } finally {
      threads.shutdownNow();
    }
  }

  private static Void sendAndReceive(TestBroker broker, boolean persistent) throws JMSException {
    Session session = broker.session(Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue("work");
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    MessageConsumer consumer = session.createConsumer(queue);
    for (int round = 0; round < 200; round++) {
      for (int i = 0; i < BATCH; i++) {
        producer.send(session.createMessage());
      }
      session.commit();
      for (int i = 0; i < BATCH; i++) {
        assertThat(consumer.receive(60_000)).isNotNull();
      }
      session.commit();
    }
    return null;
  }
}
