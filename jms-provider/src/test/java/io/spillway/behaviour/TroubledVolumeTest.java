package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.IoManagerInfo.State;
import io.spillway.admin.QueueRef;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A volume that hangs or is full holds up only its own queues, and loses nothing. */
class TroubledVolumeTest extends ManagerFixture {
  private static final int MESSAGES = 200;
  private static final String LARGE = "x".repeat(1 << 20);

  private void startBulk(String options) {
    startWith(
        declare("bulk", bulk)
            + ASSIGNED
            + "&ioManager.bulk.stallTimeout=2s&ioManager.bulk.diskFloor=8MB"
            + options);
  }

  private void trouble(boolean stall) {
    if (stall) {
      volume.stall();
    } else {
      volume.fill();
    }
    awaitTrouble();
  }

  private void awaitTrouble() {
    BrokerAdmin admin = broker.broker().admin();
    eventually().until(() -> admin.ioManagers().get(1).state() != State.WORKING);
  }

  private void assertOthersFlow() throws JMSException {
    sendTransient("other", 0, MESSAGES);
    fill("other.durable", MESSAGES);
    assertThat(receive("other", MESSAGES)).isEqualTo(range(0, MESSAGES));
    assertThat(receive("other.durable", MESSAGES)).isEqualTo(range(0, MESSAGES));
    assertThat(broker.broker().problem()).isEmpty();
  }

  @Tag("slow")
  @Test
  void consumersAndSendersOfAStalledVolumeWaitWhileAllElseGoesOn() throws Exception {
    startBulk("&sendTimeout=2m");
    List<Task<List<Integer>>> consumers = new ArrayList<>();
    int queues = 20; // More than a server has session threads.
    for (int i = 0; i < queues; i++) {
      sendTransient("bulk." + i, 0, 30);
    }
    sendTransient("bulk.last", 0, 30);
    volume.stall();
    for (int i = 0; i < queues; i++) {
      String queue = "bulk." + i;
      consumers.add(inAnotherThread(() -> receive(queue, 30)));
    }
    awaitTrouble();
    Task<Integer> sender =
        inAnotherThread(
            () -> {
              sendTransient("bulk.last", 30, 60);
              return 60;
            });

    assertOthersFlow();
    fill("bulk.durable", MESSAGES); // These are in the journal, and need nothing of the volume.
    assertThat(receive("bulk.durable", MESSAGES)).isEqualTo(range(0, MESSAGES));
    assertThat(consumers).noneMatch(consumer -> consumer.future().isDone());
    assertThat(sender.future()).isNotDone();

    volume.mend();
    for (Task<List<Integer>> consumer : consumers) {
      assertThat(consumer.result()).isEqualTo(range(0, 30));
    }
    assertThat(receive("bulk.last", sender.result())).isEqualTo(range(0, 60));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSendThatNeedsTheVolumeFailsWithTheCause(boolean stall) throws JMSException {
    startBulk("&sendTimeout=0");
    trouble(stall);

    sendTransient("bulk.q", 0, 10);
    assertThatThrownBy(() -> sendTransient("bulk.q", 10, 11))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining(bulk.toString())
        .hasMessageContaining(stall ? "does not answer" : "ioManager.bulk.diskFloor=8MB");
    assertOthersFlow();
    try (BrokerAdmin admin = broker.admin(null, null)) {
      assertThat(admin.ioManagers())
          .extracting(IoManagerInfo::name, IoManagerInfo::state)
          .containsExactly(
              tuple("default", State.WORKING),
              tuple("bulk", stall ? State.STALLED : State.AT_FLOOR));
      assertThat(admin.queue(QueueRef.named("bulk.q")).diagnosis().get(0).text())
          .contains(bulk.toString());
      assertThat(admin.queue(QueueRef.named("other")).hasProblem()).isFalse();
    }
    assertThat(drain("bulk.q")).isEqualTo(range(0, 10));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {5, 10_000})
  void aTransactionOverBothManagersArrivesWhole(int largeFrom) throws JMSException {
    startBulk("&largeTransactionMessages=" + largeFrom);
    sendTransient("bulk.in", 0, 30);
    Session session = transacted();
    assertThat(receive(consumer(session, "bulk.in"), 30)).isEqualTo(range(0, 30));
    for (String queue : List.of("bulk.q", "q")) {
      send(session, transientProducer(session, queue), 0, 30);
    }
    trouble(true);

    session.commit();
    assertThat(receive("q", 30)).isEqualTo(range(0, 30));
    assertOthersFlow();

    volume.mend();
    assertThat(receive("bulk.q", 30)).isEqualTo(range(0, 30));
    assertThat(depth("bulk.in")).isZero();
  }

  @Tag("slow")
  @Test
  void bodiesOnAStalledVolumeWaitWhileOtherBodiesPass() throws Exception {
    startBulk("&sendTimeout=2m");
    int clients = 20;
    for (int i = 0; i < clients; i++) {
      sendLarge("bulk.stored", i);
    }
    volume.stall();
    List<Task<Integer>> waiting = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      waiting.add(inAnotherThread(() -> sendLarge("bulk.new", 0)));
    }
    awaitTrouble();
    for (int i = 0; i < clients; i++) {
      waiting.add(inAnotherThread(() -> receiveLarge("bulk.stored")));
    }

    for (int i = 0; i < clients; i++) {
      assertThat(sendLarge("other", i)).isEqualTo(receiveLarge("other"));
    }
    assertOthersFlow();
    assertThat(waiting).noneMatch(task -> task.future().isDone());

    volume.mend();
    for (Task<Integer> task : waiting) {
      assertThat(task.result()).isBetween(0, clients - 1);
    }
    assertThat(depth("bulk.new")).isEqualTo(clients);
  }

  private int sendLarge(String queue, int number) throws JMSException {
    try (Session session = session()) {
      Message message = session.createTextMessage(LARGE);
      message.setIntProperty(NUMBER, number);
      producer(session, queue).send(message);
      return number;
    }
  }

  private int receiveLarge(String queue) throws JMSException {
    try (Session session = session()) {
      Message message = consumer(session, queue).receive(PATIENCE_MILLIS);
      assertThat(LARGE.equals(message.getBody(String.class))).isTrue();
      return numberOf(message);
    }
  }

  @Test
  void aTopicsMessageReachesSubscribersOfBothManagers() throws JMSException {
    startBulk("&destination.Consumer.a.>.ioManager=bulk");
    Session session = session();
    List<MessageConsumer> consumers = new ArrayList<>();
    for (String name : List.of("a", "b")) {
      consumers.add(consumer(session, "Consumer." + name + ".VirtualTopic.t"));
    }
    MessageProducer producer = session.createProducer(session.createTopic("VirtualTopic.t"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 0, MESSAGES);

    assertThat(bulk.resolve("spill")).isDirectoryContaining("glob:**.log");
    for (MessageConsumer consumer : consumers) {
      assertThat(receive(consumer, MESSAGES)).isEqualTo(range(0, MESSAGES));
    }
  }

  @Test
  void aDeadLetterStaysInItsQueueWhileTheOtherVolumeIsFull() throws JMSException {
    startBulk("&maxDeliveries=1&deadLetterQueue=bulk.dead");
    sendTransient("q", 0, 2);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    receive(consumer, 1);
    session.rollback();
    trouble(false);
    receive(consumer, 1);
    session.rollback();

    assertThat(depth("q")).isOne();
    assertThat(drain("bulk.dead")).containsExactly(0);
  }

  @Tag("slow")
  @Test
  void whatCannotBeSpilledLeavesMemoryForTheOtherQueues() throws JMSException {
    startBulk("&memoryLimit=1MB&highWatermark=100000&sendTimeout=0");
    trouble(false);

    assertThatThrownBy(() -> sendTransient("bulk.q", 0, 100_000))
        .isInstanceOf(ResourceAllocationException.class);
    sendTransient("other", 0, 1000);

    assertThat(statistics("other").inMemory()).isEqualTo(1000);
  }

  @Tag("slow")
  @Test
  void aCloseDoesNotWaitForAStalledVolumeAndSavesTheOtherQueues() throws JMSException {
    startBulk("");
    sendTransient("bulk.q", 0, 30);
    sendTransient("other", 0, 30);
    fill("bulk.durable", 30);
    trouble(true);

    stopBroker();
    assertThat(volume.hangingCalls()).isPositive();
    volume.mend();
    eventually().ignoreExceptions().untilAsserted(() -> startBulk(""));

    assertThat(receive("other", 30)).isEqualTo(range(0, 30));
    assertThat(receive("bulk.durable", 30)).isEqualTo(range(0, 30));
    assertThat(broker.broker().recovery().replayedCommands()).isZero();
  }
}
