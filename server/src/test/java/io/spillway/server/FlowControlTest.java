package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowControlTest extends RemoteFixture {
  @ParameterizedTest
  @ValueSource(ints = {10, 60_000, 1_000_000})
  void aBlockedProducerHoldsUpNothingElseOnItsConnection(int size) throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=10m");
    Connection connection = connect(listener.url());
    String text = "x".repeat(size);
    Session blocked = connection.createSession();
    send(blocked, "full", "first");
    Future<?> waiting =
        inAnotherThread(
            () -> {
              send(blocked, "full", text);
              return null;
            });

    Session other = connection.createSession();
    MessageConsumer consumer = consumer(other, "free");
    for (int i = 0; i < 20; i++) {
      send(other, "free", text);
      assertThat(take(consumer)).isEqualTo(text);
    }
    assertThat(waiting).isNotDone();
    MessageConsumer unblocker = consumer(other, "full");
    assertThat(List.of(take(unblocker), take(unblocker))).containsExactly("first", text);
    waiting.get();
  }

  @Test
  void aStreamFarLargerThanTheBudgetArrivesWholeAndInOrder() throws Exception {
    start("networkMemory=1MB&memoryLimit=1MB&sendTimeout=2m");
    List<Future<?>> senders = new ArrayList<>();
    for (String queue : numbers(0, 4)) {
      Session session = session();
      senders.add(
          inAnotherThread(
              () -> {
                MessageProducer producer = session.createProducer(session.createQueue(queue));
                producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
                for (int i = 0; i < 2000; i++) {
                  producer.send(session.createTextMessage(body(i)));
                }
                return null;
              }));
    }
    for (String queue : numbers(0, 4)) {
      MessageConsumer consumer = consumer(session(), queue);
      for (int i = 0; i < 2000; i++) {
        assertThat(take(consumer).equals(body(i))).as("message %s", i).isTrue();
      }
    }
    for (Future<?> sender : senders) {
      sender.get();
    }
    assertThat(log()).isEmpty();
  }

  private static String body(int number) {
    return number
        + "x".repeat(number % 500 == 7 ? 700_000 : number % 100 == 3 ? 65_400 + number / 10 : 1000);
  }

  @Test
  void aStreamedSendThatIsRefusedIsReportedByALaterOne() throws JMSException {
    start("diskFloor=1000TB&sendTimeout=50ms&highWatermark=10");
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 100_000; i++) {
                producer.send(session.createTextMessage(Integer.toString(i)));
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("sent earlier were refused", "diskFloor");
    assertThat(drain("q")).isEqualTo(numbers(0, 10));
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aSendThatAFullQueueRefusesCostsNoLaterOneToAnother(int mode) throws JMSException {
    start("destination.full.maxMessages=1&whenFull=fail");
    Session session = session();
    MessageProducer free = session.createProducer(session.createQueue("free"));
    free.setDeliveryMode(mode);
    free.send(session.createTextMessage("0"));
    assertThatThrownBy(() -> send(session, "full", "fits", "does not"))
        .isInstanceOf(ResourceAllocationException.class);

    for (String text : numbers(1, 4)) {
      free.send(session.createTextMessage(text));
    }

    assertThat(drain(consumer(session, "free"))).isEqualTo(numbers(0, 4));
  }

  @Test
  void aFullQueueRefusesANonPersistentSendInTheCallItself() throws JMSException {
    start("maxMessages=3&whenFull=fail");
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int i = 0; i < 3; i++) {
      producer.send(session.createMessage());
    }
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .hasMessageContaining("maxMessages=3");
  }

  @Test
  void sessionsAndConsumersAreLimitedAndTheirPlacesComeBack() throws JMSException {
    start("maxSessions=3");
    for (int round = 0; round < 3; round++) {
      try (Connection connection = connect(listener.url())) {
        consumer(connection.createSession(), "q").close();
        consumer(connection.createSession(), "q");
        assertThatThrownBy(connection::createSession)
            .isInstanceOf(ResourceAllocationException.class)
            .hasMessageContaining("maxSessions=3");
      }
    }
  }

  @Test
  void theEmbeddedBrokerAndItsRemoteClientsShareQueues() throws JMSException {
    start("");
    Session embedded = connect("vm://" + brokerName).createSession();
    send(embedded, "q", "from inside");
    send(session(), "q", "from outside");
    assertThat(drain(consumer(embedded, "q"))).containsExactly("from inside", "from outside");
  }

  @Test
  void aSessionThatWaitsForRoomLeavesItsOtherQueuesMessagesToIdleConsumers() throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=10m");
    fill("full", 1);
    Session blocked = session();

    consumer(blocked, "b").setMessageListener(message -> {});
    consumer(blocked, "a")
        .setMessageListener(
            message -> {
              try {

                send(blocked, "full", "waits");
              } catch (JMSException e) {
                throw new AssertionError(e);
              }
            });
    send(session(), "a", "start");
    BrokerAdmin admin =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createAdmin());
    eventually()
        .until(
            () -> admin.queue(QueueRef.named("full")).diagnosis().toString().contains("1 sender"));
    Session other = session();
    MessageConsumer idle = consumer(other, "b");
    Future<String> received = inAnotherThread(() -> take(idle));

    send(session(), "b", "not stranded");

    assertThat(received.get()).isEqualTo("not stranded");
    MessageConsumer full = consumer(other, "full");
    assertThat(List.of(take(full), take(full))).containsExactly("0", "waits");
  }

  @Test
  void aQueueCannotBeDeletedUnderASenderThatWaitsForRoom() throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=10m");
    fill("full", 1);
    QueueRef full = QueueRef.named("full");
    Session embedded = connect("vm://" + brokerName).createSession();
    Future<?> sent =
        inAnotherThread(
            () -> {
              send(embedded, "full", "kept");
              return null;
            });
    BrokerAdmin admin =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createAdmin());
    eventually().until(() -> admin.queue(full).diagnosis().toString().contains("1 sender"));

    assertThatThrownBy(() -> admin.delete(full)).hasMessageContaining("senders waiting for room");

    assertThat(take(consumer(session(), "full"))).isEqualTo("0");
    sent.get();
  }

  @Test
  void duplicateIdsAreReadBackInStepsAndEachSendStillTakesEffectOnce() throws Exception {
    start("");
    sendWithIds(0, 5000);
    listener.close();
    start("");

    sendWithIds(4990, 5010);

    assertThat(drain("ids")).isEqualTo(numbers(0, 5010));
  }

  private void sendWithIds(int from, int to) throws JMSException {
    try (Session session = session(Session.SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(session.createQueue("ids"));
      for (String number : numbers(from, to)) {
        Message message = session.createTextMessage(number);
        message.setStringProperty("_AMQ_DUPL_ID", number);
        producer.send(message);
      }
      session.commit();
    }
  }
}
