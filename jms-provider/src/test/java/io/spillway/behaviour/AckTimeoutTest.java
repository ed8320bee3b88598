package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.client.ClientConnection;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A message that is held for longer than {@code ackTimeout} goes back to its queue. */
class AckTimeoutTest extends AdminFixture {
  private static final String ON = "destination.q.ackTimeout=10s";
  private static final String CAUSE =
      "Queue 'q' took back a message that was not acknowledged within ackTimeout=10s.";
  private static final int INDIVIDUAL = 4;
  private static final Setup ONE_GROUP =
      (message, number) -> message.setStringProperty("JMSXGroupID", "g");

  private Message next() throws JMSException {
    try (Session session = session()) {
      return consumer(session, "q").receiveNoWait();
    }
  }

  @Test
  void itIsOffByDefault() throws JMSException {
    start("");
    fill("q", 1);
    Message held = consumer(broker.session(Session.CLIENT_ACKNOWLEDGE), "q").receiveNoWait();
    pass(1_000_000_000);
    assertThat(next()).isNull();
    held.acknowledge();
    assertThat(depth("q")).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, INDIVIDUAL})
  void aLateAcknowledgementFailsAndTheSessionGoesOn(int mode) throws JMSException {
    start(ON);
    fill("q", 1);
    MessageConsumer consumer = consumer(broker.session(mode), "q");
    Message held = consumer.receiveNoWait();
    pass(9000);
    assertThat(next()).isNull();
    pass(1000);
    assertThatThrownBy(held::acknowledge)
        .isInstanceOf(jakarta.jms.IllegalStateException.class)
        .hasMessageContaining(CAUSE);
    Message again = consumer.receiveNoWait();
    assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    again.acknowledge();
    assertThat(depth("q")).isZero();
    assertThat(info().counters().redelivered()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30})
  void eachMessageHasItsOwnTime(int count) throws JMSException {
    start(ON + "&largeTransactionMessages=8");
    fill("q", 3 * count);
    MessageConsumer consumer = consumer(broker.session(INDIVIDUAL), "q");
    List<Message> held = new ArrayList<>();
    for (int third = 1; third <= 3; third++) {
      while (held.size() < third * count) {
        held.add(consumer.receiveNoWait());
      }
      pass(3000);
    }
    for (Message message : held.subList(0, count)) {
      message.acknowledge();
    }
    pass(3000);
    assertThat(drain("q")).isEmpty();
    pass(1000);
    assertThat(drain("q")).isEqualTo(range(count, 2 * count));
    for (Message message : held.subList(2 * count, 3 * count)) {
      message.acknowledge();
    }
    assertThatThrownBy(held.get(count)::acknowledge).hasMessageContaining(CAUSE);
    assertThat(depth("q")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 3", "1, 2500", "2, 2500"})
  void aLateCommitFailsAndSendsNothing(int mode, int count) throws JMSException {
    start(ON + "&largeTransactionMessages=100");
    Session session = transacted();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(mode);
    send(session, producer, 0, count);
    session.commit();
    assertThat(drain(consumer(session, "q"))).hasSize(count);
    send(session, "out", 0, count);
    pass(10_000);
    assertThat(drain("q")).isEqualTo(range(0, count));
    send(session, "out", 0, 1);
    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining(CAUSE);
    send(session, "out", 7, 8);
    session.commit();
    assertThat(drain("out")).containsExactly(7);
    assertThat(depth("q")).isZero();
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  @Test
  void aStuckTransactionLetsGoOfItsDuplicateIds() throws JMSException {
    start(ON);
    fill("q", 1);
    Setup withId = (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "reply");
    Session stuck = transacted();
    drain(consumer(stuck, "q"));
    send(stuck, producer(stuck, "out"), 0, 1, withId);
    pass(10_000);
    Session other = session();
    send(other, producer(other, "out"), 1, 2, withId);
    assertThat(drain("out")).containsExactly(1);
  }

  @Test
  void onlyTheOverdueMessageUsesUpADeliveryAndEndsAsADeadLetter() throws JMSException {
    start(ON + "&maxDeliveries=1");
    fill("q", 2);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    take(consumer, 1);
    pass(6000);
    take(consumer, 1);
    pass(4000);
    assertThatThrownBy(session::commit).hasMessageContaining(CAUSE);
    assertThat(drain("DLQ")).containsExactly(0);
    assertThat(drain("q")).containsExactly(1);
  }

  @Test
  void aRollbackAfterATimeoutSucceedsAndClearsIt() throws JMSException {
    start(ON);
    fill("q", 1);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    take(consumer, 1);
    pass(10_000);
    session.rollback();
    assertThat(drain(consumer)).containsExactly(0);
    session.commit();
    pass(20_000);
    assertThat(depth("q")).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
  void aStuckListenerLosesItsMessageAndThenGoesOn(int mode) throws JMSException {
    start(ON);
    fill("q", 1);
    var release = new Semaphore(0);
    List<Message> heard = new CopyOnWriteArrayList<>();
    consumer(broker.session(mode), "q")
        .setMessageListener(
            message -> {
              heard.add(message);
              release.acquireUninterruptibly();
            });
    try {
      eventually().until(() -> heard.size() == 1);
      pass(10_000);
      assertThat(next().getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    } finally {
      release.release(10);
    }
    send(session(), "q", 1, 2);
    eventually().until(() -> heard.size() == 2 && depth("q") == 0);
    assertThat(numberOf(heard.get(1))).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnpreparedBranchTimesOut(boolean onePhase) throws Exception {
    start(ON);
    fill("q", 1);
    ClientConnection connection = broker.connection();
    connection.start();
    XASession session = connection.createXASession();
    XAResource xa = session.getXAResource();
    xa.start(XID, XAResource.TMNOFLAGS);
    assertThat(drain(consumer(session, "q"))).containsExactly(0);
    xa.end(XID, XAResource.TMSUCCESS);
    pass(10_000);
    assertThat(drain("q")).containsExactly(0);
    assertThatThrownBy(
            () -> {
              if (onePhase) {
                xa.commit(XID, true);
              } else {
                xa.prepare(XID);
              }
            })
        .hasMessageContaining(CAUSE)
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_RBTIMEOUT));
  }

  @Test
  void aPreparedBranchNeverTimesOut() throws Exception {
    start(ON);
    fill("q", 1);
    XAResource xa = prepare("q", 1, "out", 1);
    pass(1_000_000);
    assertThat(next()).isNull();
    xa.commit(XID, false);
    assertThat(depth("q")).isZero();
    assertThat(drain("out")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "false, 2", "true, 30", "false, 30"})
  void aGroupOrAnExclusiveQueueMovesToAnotherConsumerInOrder(boolean exclusive, int held)
      throws Exception {
    start(ON + "&largeTransactionMessages=8&exclusive=" + exclusive);
    fill("q", 50, exclusive ? (message, number) -> {} : ONE_GROUP);
    MessageConsumer stuck = consumer(broker.session(Session.CLIENT_ACKNOWLEDGE), "q");
    MessageConsumer other = consumer(session(), "q");
    take(stuck, held - 1);
    pass(5000);
    take(stuck, 1);
    pass(5000);
    // One is still in flight, so nobody may go on yet.
    assertThat(drain(other)).isEmpty();
    assertThat(drain(stuck)).isEmpty();
    pass(5000);
    assertThat(take(other, 1)).containsExactly(0);
    assertThat(drain(stuck)).isEmpty();
    assertThat(drain(other)).isEqualTo(range(1, 50));
  }

  @Test
  void aWaitingConsumerComesBeforeTheOneThatTimedOut() throws Exception {
    start(ON);
    fill("q", 1);
    MessageConsumer stuck = consumer(broker.session(Session.CLIENT_ACKNOWLEDGE), "q");
    take(stuck, 1);
    inAnotherThread(stuck::receive).onceWaiting();
    eventually().until(() -> admin().consumers().get(0).waiting());
    MessageConsumer other = consumer(session(), "q");
    Task<Message> waiting = inAnotherThread(other::receive).onceWaiting();
    eventually().until(() -> admin().consumers().stream().allMatch(each -> each.waiting()));
    pass(10_000);
    assertThat(numberOf(waiting.result())).isZero();
  }

  @Test
  void aFrozenClientsPrefetchGoesBackAndUsesUpNoDelivery() throws JMSException {
    start(ON + "&maxDeliveries=1");
    fill("q", 3);
    try (HostLink link = broker.broker().connectAs(null, failure -> {})) {
      HostSession session = link.openSession(SessionLink.Mode.TRANSACTED);
      PrefetchConsumer frozen =
          session.openPrefetchConsumer(
              ConsumerSpec.of(Address.queue("q"), null, false),
              () -> {},
              () -> {},
              HeapAccount.UNLIMITED);
      frozen.prefetch(PrefetchConsumer.Want.NOW, bytes -> true);
      frozen.prefetch(PrefetchConsumer.Want.AHEAD, bytes -> true);
      pass(10_000);
      assertThat(drain("q")).containsExactly(0, 1, 2);
      frozen.markDelivered(1);
      assertThatThrownBy(() -> session.commit(1)).hasMessageContaining(CAUSE);
    }
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void timeInAPrefetchBufferDoesNotCountAgainstTheApplication() throws JMSException {
    start(ON);
    fill("q", 1);
    try (HostLink link = broker.broker().connectAs(null, failure -> {})) {
      HostSession session = link.openSession(SessionLink.Mode.TRANSACTED);
      PrefetchConsumer slow =
          session.openPrefetchConsumer(
              ConsumerSpec.of(Address.queue("q"), null, false),
              () -> {},
              () -> {},
              HeapAccount.UNLIMITED);
      slow.prefetch(PrefetchConsumer.Want.NOW, bytes -> true);
      pass(9000);
      slow.markDelivered(1);
      pass(9000);
      session.commit(1).await();
    }
    assertThat(depth("q")).isZero();
  }
}
