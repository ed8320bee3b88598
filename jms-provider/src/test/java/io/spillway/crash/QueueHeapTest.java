package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The heap that many queues and many message groups take, measured in a JVM of its own. */
@Tag("slow")
class QueueHeapTest {
  @TempDir Path folder;

  @Test
  void takingOneMessageFromEachOfManyQueuesStaysWithinTheLimit() throws Exception {
    Site site = Site.in(folder, "memoryLimit=4MB");
    run(
        () -> {
          int queues = 1000;
          try (RunningBroker broker = site.open()) {
            sendToEach(broker, queues, 70, Numbered.KIB);
          }
          try (RunningBroker broker = site.open()) {
            Session session = broker.session(AUTO_ACKNOWLEDGE);
            long most = 0;
            for (int i = 0; i < 3 * queues; i++) {
              try (var consumer = session.createConsumer(session.createQueue("q" + i % queues))) {
                assertThat(Numbered.of(consumer.receiveNoWait())).isEqualTo(i / queues);
              }
              most = Math.max(most, broker.broker().memoryUsed());
            }
            assertThat(most).isLessThanOrEqualTo(4 * Numbered.MIB);
          }
        });
  }

  @Test
  void messagesThatTheCollectorCannotMoveDoNotWaitInASmallHeap() throws Exception {
    Site site = Site.in(folder, "jmx=false");
    run(
        () -> {
          try (RunningBroker broker = site.open()) {
            Session session = broker.session(Session.SESSION_TRANSACTED);
            Queue queue = session.createQueue("q");
            MessageProducer producer = session.createProducer(queue);
            MessageConsumer consumer = session.createConsumer(queue);
            int size = 600 << 10;
            for (int i = 0; i < 40; i++) {
              producer.send(Numbered.message(session, i, size), 1 + i / 20, 4, 0);
              assertThat(broker.broker().memoryUsed()).isLessThan(size);
              if (i % 4 == 3) {
                session.commit();
              }
            }
            for (int i = 0; i < 40; i++) {
              assertThat(Numbered.of(consumer.receiveNoWait())).isEqualTo(i);
              assertThat(broker.broker().memoryUsed()).isLessThan(size);
            }
          }
        });
  }

  @Test
  void messageGroupsStayWithinTheLimitAndGoWithTheirConsumers() throws Exception {
    Site site = Site.in(folder, "memoryLimit=8MB");
    run(
        () -> {
          try (RunningBroker broker = site.open()) {
            Session session = broker.session(AUTO_ACKNOWLEDGE);
            Topic topic = session.createTopic("t");
            List<MessageConsumer> subscribers = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
              subscribers.add(session.createSharedDurableConsumer(topic, "s" + i));
            }
            MessageProducer producer = session.createProducer(topic);
            producer.setDeliveryMode(NON_PERSISTENT);
            long before = Gauges.heapAfterGc();
            for (int group = 0; group < 33_000; group++) {
              Message message = session.createMessage();
              message.setStringProperty("JMSXGroupID", "customer-" + group);
              producer.send(message);
              for (MessageConsumer subscriber : subscribers) {
                assertThat(subscriber.receiveNoWait()).isNotNull();
              }
            }
            assertThat(lowestHeap() - before).isLessThan(4 * Numbered.MIB);
            for (MessageConsumer subscriber : subscribers) {
              subscriber.close();
            }
            assertThat(broker.broker().memoryUsed()).isZero();
          }
        });
  }

  @Test
  void closedConsumersLeaveLittleOfTheirSelectorsBehind() throws Exception {
    Site site = Site.in(folder, "memoryLimit=1MB", "jmx=false");
    run(
        () -> {
          int queues = 200;
          try (RunningBroker broker = site.open()) {
            sendToEach(broker, queues, 65, Numbered.SMALL);
            sendToEach(broker, 2, 1100, Numbered.SMALL);
            Session session = broker.session(AUTO_ACKNOWLEDGE);
            // The caches have budgets of their own, and short selectors fill them as long ones do.
            for (int i = 0; i < queues; i++) {
              try (MessageConsumer consumer =
                  session.createConsumer(session.createQueue("q" + i), "a = 1")) {
                assertThat(consumer.receiveNoWait()).isNull();
              }
            }
            long before = lowestHeap();

            for (int i = 0; i < queues + 16; i++) {
              String selector =
                  i < queues ? "a+".repeat(490) + "a = 1" : "x".repeat(200_000) + i + " = 1";
              Queue queue = session.createQueue("q" + (i < queues ? i : i % 2));
              try (MessageConsumer consumer = session.createConsumer(queue, selector)) {
                assertThat(consumer.receiveNoWait()).isNull();
              }
            }
            assertThat(lowestHeap() - before).isLessThan(2 * Numbered.MIB);
          }
        });
  }

  @Test
  void anIdleQueueCostsUnderAKilobyte() throws Exception {
    // Neither the messages nor the index's pages, which have budgets, are to be counted.
    Site site = Site.in(folder, "memoryLimit=64KB", "jmx=false");
    run(
        () -> {
          int queues = 12_000;
          try (RunningBroker broker = site.open()) {
            sendToEach(broker, queues / 4, 1, Numbered.SMALL);
            long before = lowestHeap();
            sendToEach(broker, queues, 1, Numbered.SMALL);
            long each = (lowestHeap() - before) / (queues * 3 / 4);
            System.out.println("bytes for each queue: " + each);
            assertThat(each).isLessThan(1024);
          }
        });
  }

  @Test
  void aSmallHeapRefusesMoreQueuesThanItCanHold() throws Exception {
    Site site = Site.in(folder);
    run(
        () -> {
          try (RunningBroker broker = site.open()) {
            assertThatThrownBy(() -> sendToEach(broker, 50_000, 1, Numbered.SMALL))
                .isInstanceOf(ResourceAllocationException.class)
                .hasMessageContaining("maxDestinations=");
          }
          try (RunningBroker broker = site.open()) {
            assertThat(broker.drain("q10000")).containsExactly(0L);
          }
        });
  }

  private void run(ChildJvm.Program program) throws Exception {
    try (ChildJvm child = ChildJvm.start(folder, program)) {
      assertThat(child.awaitSuccess()).noneMatch(line -> line.contains("ERROR"));
    }
  }

  /** Changed index pages wait in memory for a checkpoint, which comes within a few seconds. */
  private static long lowestHeap() throws InterruptedException {
    long lowest = Long.MAX_VALUE;
    for (int i = 0; i < 6; i++) {
      lowest = Math.min(lowest, Gauges.heapAfterGc());
      Thread.sleep(700);
    }
    return lowest;
  }

  private static void sendToEach(RunningBroker broker, int queues, int count, int size)
      throws JMSException {
    try (Session session = broker.session(SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(null);
      for (int queue = 0; queue < queues; queue++) {
        for (int number = 0; number < count; number++) {
          producer.send(session.createQueue("q" + queue), Numbered.message(session, number, size));
        }
        if (queue % 20 == 0) {
          session.commit();
        }
      }
      session.commit();
    }
  }
}
