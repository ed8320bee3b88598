package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Timeouts, priorities and last values, with real threads that race each other and the clock. */
@Tag("slow")
class ContendedDispatchTest extends BrokerFixture {
  private static final String SETTINGS =
      "ackTimeout=60ms&maxDeliveries=unlimited&largeTransactionMessages=8&highWatermark=8&lowWatermark=2";
  private static final int MESSAGES = 3000;
  private static final int KEYS = 40;

  private final Queue<Integer> committed = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean done = new AtomicBoolean();

  /** Sends the numbers, while consumers commit, roll back and dawdle until the queue is empty. */
  private void exchange(Setup setup) throws Exception {
    List<Task<Void>> consumers = new ArrayList<>();
    for (int priority : List.of(0, 1, 1, 2)) {
      Session session = transacted();
      MessageConsumer consumer = consumer(session, "q?consumer.priority=" + priority);
      var random = new Random(consumers.size());
      consumers.add(inAnotherThread(() -> consume(session, consumer, random)));
    }
    Session sender = transacted();
    MessageProducer producer = producer(sender, "q");
    var random = new Random(9);
    for (int from = 0; from < MESSAGES; ) {
      producer.setDeliveryMode(1 + random.nextInt(2));
      producer.setPriority(random.nextInt(10));
      from = send(sender, producer, from, Math.min(MESSAGES, from + random.nextInt(14)), setup);
      sender.commit();
    }
    eventually().until(() -> depth("q") == 0);
    done.set(true);
    for (Task<Void> consumer : consumers) {
      consumer.result();
    }
    assertThat(statistics("q").inFlight()).isZero();
    assertThat(statistics("q").bytes()).isZero();
    assertThat(depth("q")).isZero();
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  private Void consume(Session session, MessageConsumer consumer, Random random)
      throws JMSException, InterruptedException {
    while (!done.get()) {
      List<Integer> held = new ArrayList<>();
      for (int left = random.nextInt(14); left > 0; left--) {
        Message message = consumer.receive(2);
        if (message != null) {
          held.add(numberOf(message));
        }
      }
      int choice = random.nextInt(10);
      if (choice == 0) {
        session.rollback();
        continue;
      }
      Thread.sleep(choice == 1 ? 40 + random.nextInt(100) : 0);
      try {
        session.commit();
        committed.addAll(held);
      } catch (TransactionRolledBackException e) {
        assertThat(e).hasMessageContaining("ackTimeout=60ms");
      }
    }
    session.close(); // Its groups take memory.
    return null;
  }

  @Test
  void everyMessageIsCommittedExactlyOnce() throws Exception {
    startLive(SETTINGS);
    exchange(
        (message, n) -> message.setStringProperty("JMSXGroupID", n % 2 == 0 ? null : "g" + n % 7));
    assertThat(committed.stream().sorted().toList()).isEqualTo(range(0, MESSAGES));
  }

  @Test
  void theLastOfEachValueIsCommittedAndNoMessageTwice() throws Exception {
    startLive(SETTINGS + "&lastValueKey=k");
    exchange((message, number) -> message.setIntProperty("k", number % KEYS));
    assertThat(committed).doesNotHaveDuplicates().containsAll(range(MESSAGES - KEYS, MESSAGES));
  }
}
