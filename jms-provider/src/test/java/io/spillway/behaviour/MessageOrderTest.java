package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group, and an exclusive consumer's queue, keep their order through failures and delays. */
class MessageOrderTest extends BrokerFixture {
  private static final String GROUP = "JMSXGroupID";

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aMessageThatWaitsForRedeliveryHoldsItsGroupAndNoOther(int mode) throws JMSException {
    start("redeliveryDelay=500ms");
    sendInGroups(mode, "a", "a", "a", "b", null);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    assertThat(take(consumer, 1)).containsExactly(0);
    session.rollback();
    assertThat(drain(consumer)).containsExactly(3, 4);
    session.commit();

    pass(500);
    assertThat(take(consumer, 1)).containsExactly(0);
    session.rollback();
    assertThat(drain(consumer)).isEmpty();
    pass(500);
    assertThat(drain(consumer)).containsExactly(0, 1, 2);
  }

  @Test
  void aListenerThatFailsTwiceSeesItsGroupInOrder() throws JMSException {
    startLive("redeliveryDelay=50ms");
    sendInGroups(DeliveryMode.PERSISTENT, "a", "a", "a");
    List<Integer> seen = new CopyOnWriteArrayList<>();
    consumer(session(), "q")
        .setMessageListener(
            message -> {
              seen.add(number(message));
              if (seen.size() <= 2) {
                throw new IllegalStateException("Not yet");
              }
            });
    eventually().until(() -> seen.size() == 5);
    assertThat(seen).containsExactly(0, 0, 0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theHoldOutlastsTheConsumerAndARestart(boolean exclusive) throws JMSException {
    start("redeliveryDelay=1m&exclusive=" + exclusive);
    String group = exclusive ? null : "a";
    sendInGroups(DeliveryMode.PERSISTENT, group, group, group);
    try (Session session = transacted()) {
      assertThat(take(consumer(session, "q"), 1)).containsExactly(0);
    }
    assertThat(drain("q")).isEmpty();
    broker.restart();
    MessageConsumer consumer = consumer(session(), "q");
    assertThat(drain(consumer)).isEmpty();
    pass(60_000);
    assertThat(drain(consumer)).containsExactly(0, 1, 2);
  }

  @Test
  void deletingTheMessageThatWaitsFreesItsGroup() throws Exception {
    start("redeliveryDelay=1h");
    sendInGroups(DeliveryMode.PERSISTENT, "a", "a", "a");
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    String id = consumer.receiveNoWait().getJMSMessageID();
    session.rollback();
    Task<Integer> next = inAnotherThread(() -> numberOf(consumer.receive())).onceWaiting();
    broker.admin(null, null).purge(QueueRef.named("q"), Selection.withId(id));
    assertThat(next.result()).isEqualTo(1);
  }

  @Test
  void aMessageThatWasSentWithADelayHoldsNothingUp() throws JMSException {
    start("redeliveryDelay=1m&exclusive=true");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < 2; number++) {
      producer.setDeliveryDelay(number == 0 ? 60_000 : 0);
      send(session, producer, number, number + 1, (m, n) -> m.setStringProperty(GROUP, "a"));
    }
    broker.restart();
    assertThat(drain("q")).containsExactly(1);
  }

  @Test
  void anExclusiveConsumerKeepsTheQueueUntilItsMessagesAreSettled() throws JMSException {
    start("exclusive=true");
    fill("q", 3);
    Session first = transacted();
    try (MessageConsumer consumer = consumer(first, "q")) {
      assertThat(take(consumer, 1)).containsExactly(0);
    }
    MessageConsumer next = consumer(session(), "q");
    assertThat(drain(next)).isEmpty();
    first.rollback();
    assertThat(drain(next)).containsExactly(0, 1, 2);
  }

  @Test
  void aGroupEndsOnlyWhenItsLastMessageIsSettled() throws JMSException {
    start("");
    fill(
        "q",
        2,
        (message, number) -> {
          message.setStringProperty(GROUP, "a");
          message.setIntProperty("JMSXGroupSeq", number - 1);
        });
    Session first = transacted();
    MessageConsumer owner = consumer(first, "q");
    MessageConsumer other = consumer(session(), "q");
    assertThat(take(owner, 1)).containsExactly(0);
    assertThat(drain(other)).isEmpty();
    first.commit();
    assertThat(drain(other)).containsExactly(1);
  }

  @Test
  @Tag("slow")
  void aGroupWithAnUnsettledMessageIsNotForgottenHoweverManyFollow() throws JMSException {
    start("journalFileSize=4MB&memoryLimit=4MB");
    int others = 33_000;
    fill("q", others + 2, (m, n) -> m.setStringProperty(GROUP, "g" + n % (others + 1)));
    Session holder = transacted();
    MessageConsumer first = consumer(holder, "q");
    assertThat(take(first, 1)).containsExactly(0);
    assertThat(drain("q")).isEqualTo(range(1, others + 1));
    assertThat(drain(first)).containsExactly(others + 1);
  }

  @Test
  @Tag("slow")
  void aLargeTransactionKeepsAllItsGroupsInBoundedMemory() throws JMSException {
    start("journalFileSize=4MB&memoryLimit=1MB&largeTransactionMessages=100");
    int groups = 34_000;
    fill("q", 2 * groups, (m, n) -> m.setStringProperty(GROUP, "g" + n % groups));
    Session holder = transacted();
    assertThat(take(consumer(holder, "q"), groups)).hasSize(groups);
    background.finish();
    assertThat(broker.broker().memoryUsed()).isLessThanOrEqualTo(1 << 20);

    MessageConsumer other = consumer(session(), "q");
    assertThat(drain(other)).isEmpty();
    holder.close();
    assertThat(drain(other)).isEqualTo(range(0, 2 * groups));
  }

  @Test
  void aPreparedBranchKeepsItsGroupAcrossARestart() throws Exception {
    start("");
    sendInGroups(DeliveryMode.PERSISTENT, "a", "a", "b");
    XASession session = xaSession();
    Xid xid = new Id();
    session.getXAResource().start(xid, XAResource.TMNOFLAGS);
    assertThat(take(consumer(session, "q"), 1)).containsExactly(0);
    session.getXAResource().end(xid, XAResource.TMSUCCESS);
    session.getXAResource().prepare(xid);
    broker.restart();

    MessageConsumer consumer = consumer(session(), "q");
    assertThat(drain(consumer)).containsExactly(2);
    xaSession().getXAResource().rollback(xid);
    assertThat(drain(consumer)).containsExactly(0, 1);
  }

  private XASession xaSession() throws JMSException {
    var connection = broker.connection();
    connection.start();
    return connection.createXASession();
  }

  private record Id() implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {1};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  private void sendInGroups(int mode, String... groups) throws JMSException {
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(mode);
    send(session, producer, 0, groups.length, (m, n) -> m.setStringProperty(GROUP, groups[n]));
    catchUp();
  }

  private static int number(Message message) {
    try {
      return numberOf(message);
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }
}
