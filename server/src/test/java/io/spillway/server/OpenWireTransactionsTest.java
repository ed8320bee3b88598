package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueRef;
import io.spillway.link.BranchId;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** ActiveMQ Classic's client in local and XA transactions. */
class OpenWireTransactionsTest extends OpenWireFixture {
  @Test
  void theClientRedeliversItsOwnCopiesAndThenRejectsThem() throws JMSException {
    start("");
    fill("q", 2);
    Session session =
        classicSession("jms.redeliveryPolicy.maximumRedeliveries=2", Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "q");
    for (int attempt = 1; attempt <= 3; attempt++) {
      TextMessage message = next(consumer);
      assertThat(message.getText()).isEqualTo("0");
      assertThat(message.getIntProperty("JMSXDeliveryCount")).isEqualTo(attempt);
      send(session, "out", "undone");
      assertThat(drain("q")).isEmpty();
      session.rollback();
    }
    assertThat(next(consumer).getText()).isEqualTo("1");
    send(session, "out", "done");
    session.commit();
    consumer.close();
    roundTrip(session);

    assertThat(drain("q")).isEmpty();
    assertThat(drain("out")).containsExactly("done");
    Message letter = consumer(session(), "DLQ").receive(PATIENCE_MILLIS);
    assertThat(letter.getBody(String.class)).isEqualTo("0");
    assertThat(letter.getStringProperty("dlqDeliveryFailureCause"))
        .contains("exceeds redelivery policy");
  }

  @Test
  void aSendThatFailsUnansweredDoomsItsCommit() throws JMSException {
    start("maxMessageSize=10KB");
    fill("in", 1);
    Session session = classicSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "in");
    next(consumer);
    send(session, "q", "small", "x".repeat(200_000));
    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("maxMessageSize");

    assertThat(next(consumer).getJMSRedelivered()).isTrue();
    send(session, "q", "next");
    session.commit();
    session.close();
    assertThat(drain("q")).containsExactly("next");
    assertThat(drain("in")).isEmpty();
  }

  private XASession xaSession() throws JMSException {
    XAConnection connection = closeLater(xaFactory(listener.url()).createXAConnection());
    connection.start();
    return connection.createXASession();
  }

  @Test
  void aPreparedBranchThatRollsBackLeavesItsMessagesWithTheirConsumer() throws Exception {
    start("");
    fill("in", 2);
    XASession session = xaSession();
    XAResource xa = session.getXAResource();
    MessageConsumer consumer = consumer(session, "in");
    for (int number = 1; number <= 2; number++) {
      xa.start(xid(number), XAResource.TMNOFLAGS);
      assertThat(texts(consumer, 2)).containsExactly("0", "1");
      send(session, "out", "try " + number);
      xa.end(xid(number), XAResource.TMSUCCESS);
      assertThat(xa.prepare(xid(number))).isEqualTo(XAResource.XA_OK);
      if (number == 1) {
        xa.rollback(xid(number));
        assertThat(drain("in")).isEmpty();
      }
    }
    XAResource other = xaSession().getXAResource();
    assertThat(other.isSameRM(xa)).isTrue();
    assertThat(other.recover(XAResource.TMSTARTRSCAN))
        .singleElement()
        .matches(found -> BranchId.same(found, xid(2)));
    other.commit(xid(2), false);
    assertXaCode(XAException.XAER_NOTA, () -> other.commit(xid(2), false));
    assertThat(admin().queue(QueueRef.named("in")).depth()).isZero();
    assertThat(drain("out")).containsExactly("try 2");
  }

  @Test
  @Tag("slow")
  void sessionsJoinSuspendAndResumeOneBranch() throws Exception {
    start("");
    fill("in", 2);
    XASession one = xaSession();
    XASession other = xaSession();
    MessageConsumer consumer = consumer(one, "in");
    one.getXAResource().start(xid(1), XAResource.TMNOFLAGS);
    next(consumer);
    one.getXAResource().end(xid(1), XAResource.TMSUSPEND);
    other.getXAResource().start(xid(1), XAResource.TMJOIN);
    send(other, "out", "joined");
    other.getXAResource().end(xid(1), XAResource.TMSUCCESS);
    one.getXAResource().start(xid(1), XAResource.TMRESUME);
    send(one, "out", "resumed");
    one.getXAResource().end(xid(1), XAResource.TMSUCCESS);
    assertThat(drain("out")).isEmpty();
    one.getXAResource().commit(xid(1), true);

    assertThat(drain("out")).containsExactly("joined", "resumed");
    assertThat(admin().queue(QueueRef.named("in")).depth()).isEqualTo(1);
  }

  @Test
  @Tag("slow")
  void aLargeTransactionRollsBackAndCommits() throws JMSException {
    start("memoryLimit=1MB&largeTransactionMessages=100");
    fill("q", 10_000);
    Session session = classicSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "q");
    texts(consumer, 9000);
    session.rollback();
    assertThat(texts(consumer, 9500)).isEqualTo(numbers(0, 9500));
    session.commit();
    consumer.close();
    roundTrip(session);
    assertThat(drain("q")).isEqualTo(numbers(9500, 10_000));
  }

  @Test
  @Tag("slow")
  void aMessageThatHasOutstayedItsAckTimeoutDoomsTheCommit() throws JMSException {
    start("destination.q.ackTimeout=1s");
    fill("q", 1);
    Session session = classicSession("jms.prefetchPolicy.all=0", Session.SESSION_TRANSACTED);
    next(consumer(session, "q"));
    send(session, "out", "late");
    assertThat(take(consumer(session(), "q"))).isEqualTo("0");

    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("ackTimeout");
    assertThat(drain("out")).isEmpty();
  }
}
