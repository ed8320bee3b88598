package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Producers, receivers and listeners compete for one queue, with real threads. */
class ConcurrentDispatchTest extends BrokerFixture {
  private static final int PRODUCERS = 3;
  private static final int EACH = Integer.getInteger("stress.messages", 2000);
  private static final int GROUPS = 5;

  private final AtomicIntegerArray commits = new AtomicIntegerArray(PRODUCERS * EACH);
  private final CountDownLatch outstanding = new CountDownLatch(PRODUCERS * EACH);
  private final Map<String, Integer> lastOfGroup = new ConcurrentHashMap<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "highWatermark=4&lowWatermark=1",
        "memoryLimit=8KB&largeTransactionMessages=3",
        "maxMessages=40&highWatermark=10&sendTimeout=1m&redeliveryDelay=1ms"
      })
  void nothingIsLostDoubledOrStranded(String settings) throws Exception {
    startLive(settings + "&maxDeliveries=unlimited");
    var seeds = new Random(1);
    for (String selector : Arrays.asList(null, "kind = 1", "kind > 1")) {
      Session receiving = transacted();
      MessageConsumer consumer = consumer(receiving, "work", selector);
      inAnotherThread(() -> receiveUntilClosed(receiving, consumer));
      Session listening = transacted();
      var random = new Random(seeds.nextLong());
      consumer(listening, "work", selector)
          .setMessageListener(message -> finish(listening, message, random));
    }
    for (int producer = 0; producer < PRODUCERS; producer++) {
      int number = producer;
      inAnotherThread(() -> produce(number));
    }

    // The receivers wait without a timeout, so a lost wake-up leaves messages behind.
    boolean done = outstanding.await(2, TimeUnit.MINUTES);
    assertThat(faults).isEmpty();
    assertThat(done).as("all received, with %s", statistics("work")).isTrue();
    long groupBytes = 160L * lastOfGroup.size(); // The open consumers still have their groups.
    eventually().until(() -> depth("work") == 0 && broker.broker().memoryUsed() == groupBytes);
    assertThat(range(0, commits.length())).allMatch(number -> commits.get(number) == 1);
    broker.restart();
    assertThat(depth("work")).isZero();
  }

  @Test
  void aLoneMessageAlwaysWakesOneOfSeveralWaitingReceivers() throws Exception {
    startLive("highWatermark=1");
    for (int i = 0; i < 3; i++) {
      Session session = session();
      MessageConsumer requests = consumer(session, "ping", i == 0 ? "n < 0" : null);
      MessageProducer replies = producer(session, "pong");
      inAnotherThread(
          () -> {
            for (Message next = requests.receive(); next != null; next = requests.receive()) {
              replies.send(next, DeliveryMode.NON_PERSISTENT, 4, 0);
            }
            return null;
          });
    }
    Session session = session();
    MessageConsumer replies = consumer(session, "pong");
    for (int number = 0; number < EACH; number++) {
      send(session, "ping", number, number + 1);
      assertThat(numberOf(replies.receive(PATIENCE_MILLIS))).isEqualTo(number);
    }
  }

  /** The first producer has no transactions. Each group has one producer, mode and priority. */
  private Void produce(int id) {
    var random = new Random(id);
    try (Session session = id == 0 ? session() : transacted()) {
      MessageProducer producer = producer(session, "work");
      for (int number = id * EACH; number < (id + 1) * EACH; number++) {
        Message message = numbered(session, number);
        int sort = random.nextInt(2 * GROUPS);
        message.setIntProperty("kind", sort % 3);
        if (sort < GROUPS) {
          message.setStringProperty("JMSXGroupID", id + "-" + sort);
        }
        producer.setDeliveryDelay(sort == GROUPS ? random.nextInt(5) : 0);
        int mode = sort % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
        producer.send(message, mode, 3 + sort % 3, 0);
        if (id > 0 && (number % 10 == 9 || random.nextInt(4) == 0)) {
          session.commit();
        }
      }
    } catch (JMSException e) {
      fault(e.toString());
    }
    return null;
  }

  private Void receiveUntilClosed(Session session, MessageConsumer consumer) throws JMSException {
    var random = new Random(7);
    for (Message message = consumer.receive(); message != null; message = consumer.receive()) {
      finish(session, message, random);
    }
    return null;
  }

  private void finish(Session session, Message message, Random random) {
    try {
      if (random.nextInt(8) == 0) {
        session.rollback();
        return;
      }
      int number = numberOf(message);
      String group = message.getStringProperty("JMSXGroupID");
      Integer before = group == null ? null : lastOfGroup.put(group, number);
      if (before != null && before > number) {
        fault(number + " came after " + before + " in group " + group);
      }
      session.commit();
      if (commits.incrementAndGet(number) > 1) {
        fault(number + " came twice");
      }
      outstanding.countDown();
    } catch (JMSException e) {
      fault(e.toString());
    }
  }

  private void fault(String description) {
    faults.add(description);
    while (outstanding.getCount() > 0) {
      outstanding.countDown();
    }
  }
}
