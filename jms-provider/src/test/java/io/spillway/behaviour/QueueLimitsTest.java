package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What sends and commits do when a queue, or the disk, is full. */
class QueueLimitsTest extends BrokerFixture {
  @Test
  void aWaitingSendHoldsUpNothingElseOnItsConnectionAndCloseReleasesIt() throws Exception {
    start("destination.a.maxMessages=3&sendTimeout=1h");
    fill("a", 3);
    Connection connection = broker.connection();
    connection.start();
    Session sender = connection.createSession();
    Task<Integer> first = inAnotherThread(() -> send(sender, "a", 3, 4)).onceWaiting();

    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    send(session, "b", 0, 5);
    assertThat(drain(consumer(session, "b"))).isEqualTo(range(0, 5));
    Message message = consumer(session, "a").receiveNoWait();
    assertThat(first.future()).isNotDone();
    message.acknowledge();
    first.result();

    Task<Integer> second = inAnotherThread(() -> send(sender, "a", 4, 5)).onceWaiting();
    connection.close();
    assertThatThrownBy(second::result)
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("closed");
    assertThat(drain("a")).isEqualTo(range(1, 4));
  }

  @ParameterizedTest
  @CsvSource({
    "maxMessages=5, sendTimeout=20ms",
    "maxBytes=1KB, sendTimeout=20ms",
    "maxMessages=5, whenFull=fail",
    "maxBytes=1KB, whenFull=fail"
  })
  void aRefusalNamesTheQueueAndItsLimit(String limit, String policy) throws JMSException {
    start("sendTimeout=1h&" + limit + "&" + policy);
    assertThatThrownBy(() -> send(session(), "orders", 0, 100))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("'orders'", limit, policy);
    int accepted = (int) depth("orders");
    assertThat(accepted).isBetween(4, 7);

    broker.restart();
    assertThatThrownBy(() -> send(session(), "orders", 0, 1))
        .isInstanceOf(ResourceAllocationException.class);
    assertThat(drain("orders")).isEqualTo(range(0, accepted));
    send(session(), "orders", 0, accepted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"highWatermark=3", "memoryLimit=1", "highWatermark=100"})
  void dropOldestKeepsTheNewestWhateverTheirPriority(String settings) throws JMSException {
    start("maxMessages=20&whenFull=dropOldest&" + settings);
    Session session = session();
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < 200; number++) {
      int mode = number % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      producer.send(numbered(session, number), mode, number % 7, 0);
    }
    broker.restart();
    assertThat(drain("q")).containsExactlyInAnyOrderElementsOf(range(180, 200));
    assertThat(depth("DLQ")).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10_000})
  void aCommitThatCanNeverFitFailsAtOnceAndWholly(int threshold) throws JMSException {
    start("destination.small.maxMessages=5&sendTimeout=1h&largeTransactionMessages=" + threshold);
    fill("in", 1);
    Session session = transacted();
    assertThat(drain(consumer(session, "in"))).hasSize(1);
    send(session, "roomy", 0, 3);
    send(session, "small", 0, 6);
    assertThatThrownBy(session::commit)
        .isInstanceOf(JMSException.class)
        .hasMessageContainingAll("'small'", "maxMessages=5");
    assertThat(drain("roomy")).isEmpty();
    assertThat(drain("in")).containsExactly(0);

    send(session, "small", 0, 5);
    session.commit();
    assertThat(drain("small")).isEqualTo(range(0, 5));
  }

  @Test
  void aFullQueueTakesACommitThatRemovesAsMuchAsItAdds() throws JMSException {
    start("maxMessages=3&whenFull=fail");
    fill("q", 3);
    Session session = transacted();
    take(consumer(session, "q"), 2);
    send(session, "q", 3, 5);
    session.commit();
    assertThat(drain("q")).isEqualTo(range(2, 5));
  }

  @Test
  void aWaitingCommitHoldsNoRoomInItsOtherQueues() throws Exception {
    start("maxMessages=2&sendTimeout=1h");
    fill("full", 2);
    Session session = transacted();
    send(session, "free", 0, 2);
    send(session, "full", 2, 3);
    Task<?> commit = commitWaitingFor("full", session);
    send(session(), "free", 10, 12);
    assertThat(drain("free")).containsExactly(10, 11);
    assertThat(take(consumer(session(), "full"), 1)).containsExactly(0);
    commit.result();
    assertThat(drain("free")).containsExactly(0, 1);
  }

  @Test
  void smallSendsCannotStarveALargeCommit() throws Exception {
    start("maxMessages=10&sendTimeout=1h");
    fill("q", 10);
    Session large = transacted();
    send(large, "q", 10, 18);
    Task<?> commit = commitWaitingFor("q", large);
    inAnotherThread(() -> send(session(), "q", 18, 40)).onceWaiting();

    MessageConsumer consumer = consumer(session(), "q");
    assertThat(take(consumer, 8)).isEqualTo(range(0, 8));
    commit.result(); // It needs all of the room that came free.
    for (int number = 8; number < 40; number++) {
      assertThat(numberOf(consumer.receive(PATIENCE_MILLIS))).isEqualTo(number);
      assertThat(depth("q")).isLessThanOrEqualTo(10);
    }
  }

  @Test
  void aFullDurableSubscriptionRefusesAPublishForAll() throws JMSException {
    start("maxMessages=3&whenFull=fail");
    Session session = session();
    Topic topic = session.createTopic("t");
    MessageConsumer prompt = session.createSharedDurableConsumer(topic, "prompt");
    session.createSharedDurableConsumer(topic, "offline").close();
    MessageProducer producer = session.createProducer(topic);
    send(session, producer, 0, 3);
    assertThat(drain(prompt)).hasSize(3);

    assertThatThrownBy(() -> send(session, producer, 3, 4))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("'offline'", "maxMessages=3");
    assertThat(drain(prompt)).isEmpty();
    session.unsubscribe("offline");
    send(session, producer, 4, 7);
    assertThat(drain(prompt)).isEqualTo(range(4, 7));
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 10_000})
  void atTheDiskFloorSendsAreRefusedAndAnOpenTransactionStillCommits(int threshold)
      throws JMSException {
    start("diskFloor=10MB&sendTimeout=20ms&largeTransactionMessages=" + threshold);
    Session open = transacted();
    send(open, "q", 0, 10);
    catchUp();
    disk.setUsableBytes(10 << 20);
    pass(1000);

    for (Session session : List.of(session(), transacted())) {
      assertThatThrownBy(() -> send(session, "q", 10, 11))
          .isInstanceOf(ResourceAllocationException.class)
          .hasMessageContaining("diskFloor=10MB");
    }
    open.commit();
    assertThat(drain("q")).isEqualTo(range(0, 10));

    disk.setUsableBytes(11 << 20);
    send(session(), "q", 10, 11);
    assertThat(drain("q")).containsExactly(10);
  }

  /** It asks the broker, since a remote commit's thread waits before its request has arrived. */
  private Task<?> commitWaitingFor(String queue, Session session) {
    Task<?> commit =
        inAnotherThread(
            () -> {
              session.commit();
              return null;
            });
    BrokerAdmin admin = broker.broker().admin();
    eventually()
        .untilAsserted(
            () ->
                assertThat(admin.queue(QueueRef.named(queue)).diagnosis())
                    .anyMatch(finding -> finding.text().contains("1 sender waiting")));
    return commit;
  }
}
