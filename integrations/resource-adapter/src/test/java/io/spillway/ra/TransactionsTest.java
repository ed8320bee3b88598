package io.spillway.ra;

import static io.spillway.ra.Container.WAIT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.resource.spi.LocalTransaction;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
  @AutoClose private final Container container = new Container();
  @AutoClose private final Pool pool = container.pool();
  private final JMSContext jms = pool.factory.createContext();
  private final Queue queue = jms.createQueue("q");
  private final XAResource resource = pool.last.getXAResource();
  private final Xid xid = new TestXid();

  TransactionsTest() throws Exception {}

  @Test
  void workCommitsInTwoPhasesAfterItsContextIsClosed() throws Exception {
    container.send("in", "a");
    resource.start(xid, XAResource.TMNOFLAGS);
    assertThat(jms.getTransacted()).isTrue();
    jms.createProducer()
        .send(
            queue,
            jms.createConsumer(jms.createQueue("in")).receiveBody(String.class, WAIT_MILLIS));
    jms.close();
    resource.end(xid, XAResource.TMSUCCESS);

    resource.prepare(xid);
    assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(1);
    assertThat(container.browse("q")).isEmpty();
    resource.commit(xid, false);

    assertThat(container.browse("q")).containsExactly("a");
    assertThat(container.browse("in")).isEmpty();
  }

  @Test
  void aLocalTransactionRollsBackAndCommits() throws Exception {
    container.send("in", "a");
    JMSConsumer consumer = jms.createConsumer(jms.createQueue("in"));
    LocalTransaction local = pool.last.getLocalTransaction();

    local.begin();
    jms.createProducer().send(queue, consumer.receive(WAIT_MILLIS));
    local.rollback();
    assertThat(container.browse("q")).isEmpty();
    local.begin();
    Message again = consumer.receive(WAIT_MILLIS);
    assertThat(again.getJMSRedelivered()).isTrue();
    jms.createProducer().send(queue, again);
    local.commit();

    assertThat(container.browse("q")).containsExactly("a");
    assertThat(container.browse("in")).isEmpty();
  }

  @Test
  void aSendAfterTheContainerHasTimedOutTheTransactionIsRefused() throws Exception {
    resource.start(xid, XAResource.TMNOFLAGS);
    timeOut();

    assertThatThrownBy(() -> jms.createProducer().send(queue, "stray"))
        .isInstanceOf(TransactionRolledBackRuntimeException.class);
    jms.close();
    try (JMSContext next = pool.factory.createContext()) {
      next.createProducer().send(queue, "next");
    }
    assertThat(container.browse("q")).containsExactly("next");
  }

  @Test
  void aReceiveThatIsWaitingAtTheTimeoutTakesNothing() throws Exception {
    JMSConsumer consumer = jms.createConsumer(queue);
    resource.start(xid, XAResource.TMNOFLAGS);
    var receive = new FutureTask<Message>(consumer::receive);
    var bean = new Thread(receive);
    bean.start();
    await().atMost(Duration.ofMinutes(2)).until(() -> bean.getState() == Thread.State.WAITING);

    timeOut();
    container.send("q", "late");

    assertThatThrownBy(receive::get)
        .hasCauseInstanceOf(TransactionRolledBackRuntimeException.class);
    assertThat(container.browse("q")).containsExactly("late");
  }

  /** Ends the branch as a container's reaper does. */
  private void timeOut() throws Exception {
    var reaper =
        new FutureTask<>(
            () -> {
              resource.end(xid, XAResource.TMFAIL);
              resource.rollback(xid);
              return null;
            });
    new Thread(reaper).start();
    reaper.get();
  }

  @Test
  void aTransactionCommitsThoughItsTemporaryQueueHasGoneWithTheContext() throws Exception {
    Queue temporary = jms.createTemporaryQueue();
    jms.createProducer().send(temporary, "read");
    resource.start(xid, XAResource.TMNOFLAGS);
    jms.createProducer().send(queue, jms.createConsumer(temporary).receive(WAIT_MILLIS));
    jms.close();

    resource.end(xid, XAResource.TMSUCCESS);
    resource.commit(xid, true);

    assertThat(container.browse("q")).containsExactly("read");
  }

  @Test
  void sessionsOnOneBrokerAreOneResourceManager() throws Exception {
    pool.factory.createContext();
    try (var other = new Container();
        Pool elsewhere = other.pool()) {
      elsewhere.factory.createContext();

      assertThat(resource.isSameRM(pool.last.getXAResource())).isTrue();
      assertThat(resource.isSameRM(elsewhere.last.getXAResource())).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {JMSContext.SESSION_TRANSACTED, JMSContext.CLIENT_ACKNOWLEDGE})
  void outsideATransactionTheseModesAcknowledgeAutomatically(int mode) throws Exception {
    try (JMSContext asked = pool.factory.createContext(mode)) {
      asked.createProducer().send(queue, "a").send(queue, "b");
      asked.createConsumer(queue).receive(WAIT_MILLIS);

      assertThat(asked.getSessionMode()).isEqualTo(JMSContext.AUTO_ACKNOWLEDGE);
    }
    assertThat(container.browse("q")).containsExactly("b");
  }

  @Test
  void aBodyOfTheWrongTypeStaysInItsQueueHoweverOftenItIsTried() {
    container.send("q", "a", "b");
    JMSConsumer consumer = jms.createConsumer(queue);

    for (int i = 0; i < 11; i++) {
      assertThatThrownBy(() -> consumer.receiveBody(Integer.class))
          .isInstanceOf(MessageFormatRuntimeException.class);
    }

    assertThat(consumer.receiveBody(String.class)).isEqualTo("a");
    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("b");
    assertThat(consumer.receiveBody(String.class, 10)).isNull();
  }
}
