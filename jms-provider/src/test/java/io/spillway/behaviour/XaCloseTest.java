package io.spillway.behaviour;

import static javax.transaction.xa.XAException.XA_RBCOMMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThatCode;

import io.spillway.admin.BrokerAdmin;
import io.spillway.client.ClientConnection;
import io.spillway.client.context.XaContext;
import io.spillway.link.BranchId;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An application closes its JMS objects inside a transaction, and the manager still decides. */
class XaCloseTest extends BrokerFixture {
  private static final Xid XID = new BranchId(42, new byte[] {1}, new byte[] {7});

  private ClientConnection connection;
  private XAResource xa;

  enum Closed {
    SESSION,
    CONNECTION,
    CONTEXT
  }

  @BeforeEach
  void connect() throws JMSException {
    start("transactionTimeout=1m&sendTimeout=0");
    fill("in", 3);
    connection = broker.connection();
    connection.start();
  }

  /** Starts a branch that receives one message and sends another, and returns what to close. */
  private AutoCloseable begin(Closed what) throws Exception {
    if (what == Closed.CONTEXT) {
      var context = new XaContext(connection);
      xa = context.getXAResource();
      xa.start(XID, TMNOFLAGS);
      context
          .createProducer()
          .send(
              context.createQueue("out"),
              context.createConsumer(context.createQueue("in")).receive(PATIENCE_MILLIS));
      return context;
    }
    XASession session = connection.createXASession();
    xa = session.getXAResource();
    xa.start(XID, TMNOFLAGS);
    assertThat(take(consumer(session, "in"), 1)).containsExactly(0);
    send(session, "out", 0, 1);
    return what == Closed.SESSION ? session : connection;
  }

  private void assertOutcome(boolean committed) throws Exception {
    assertThat(drain("in")).isEqualTo(range(committed ? 1 : 0, 3));
    assertThat(drain("out")).isEqualTo(range(0, committed ? 1 : 0));
    assertThat(xa.recover(TMSTARTRSCAN)).isEmpty();
    assertThat(depth("in") + depth("out")).isZero();
  }

  private static void assertCode(int code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(XAException.class, e -> assertThat(e.errorCode).isEqualTo(code));
  }

  @ParameterizedTest
  @EnumSource
  void aBranchCommitsAfterACloseBeforeEnd(Closed what) throws Exception {
    begin(what).close();
    assertThat(browse(session(), "in", null)).containsExactly(1, 2);
    assertThat(browse(session(), "out", null)).isEmpty();

    xa.end(XID, TMSUCCESS);
    assertThat(xa.prepare(XID)).isEqualTo(XA_OK);
    xa.commit(XID, false);
    assertOutcome(true);
  }

  @ParameterizedTest
  @EnumSource
  void aBranchRollsBackAfterACloseBeforeEnd(Closed what) throws Exception {
    begin(what).close();
    xa.end(XID, TMSUCCESS);
    xa.rollback(XID);
    assertOutcome(false);
  }

  @ParameterizedTest
  @EnumSource(names = {"SESSION", "CONNECTION"})
  void aBranchThatIsFailedAfterACloseCannotCommit(Closed what) throws Exception {
    begin(what).close();
    xa.end(XID, TMFAIL);
    assertCode(XA_RBROLLBACK, () -> xa.commit(XID, true));
    assertOutcome(false);
  }

  @Test
  void aBranchCommitsInOnePhaseAfterItsConnectionHasClosed() throws Exception {
    begin(Closed.CONNECTION);
    xa.end(XID, TMSUCCESS);
    connection.close();
    xa.commit(XID, true);
    assertOutcome(true);
  }

  @Test
  void aPreparedBranchCommitsAfterItsConnectionHasClosedAndLeavesNoneOpen() throws Exception {
    begin(Closed.CONNECTION);
    xa.end(XID, TMSUCCESS);
    xa.prepare(XID);
    connection.close();
    assertThat(xa.recover(TMSTARTRSCAN)).containsExactly(XID);
    xa.commit(XID, false);

    try (BrokerAdmin admin = broker.broker().admin()) {
      assertThat(admin.overview().connections()).as("the one that filled the queue").isOne();
    }
    assertOutcome(true);
  }

  @Test
  void aBranchCanBeSuspendedAndResumedAfterAClose() throws Exception {
    begin(Closed.CONNECTION).close();
    xa.end(XID, TMSUSPEND);
    xa.start(XID, TMRESUME);
    xa.end(XID, TMSUCCESS);
    xa.commit(XID, true);
    assertOutcome(true);
  }

  @Test
  void aBranchThatIsAbandonedAfterACloseTimesOut() throws Exception {
    begin(Closed.CONNECTION).close();
    pass(59_000);
    assertThat(browse(session(), "in", null)).containsExactly(1, 2);
    pass(2000);
    assertCode(XA_RBTIMEOUT, () -> xa.end(XID, TMSUCCESS));
    assertOutcome(false);
  }

  @Test
  void aBranchNeverCommitsWithoutASendThatSeemedToWork() throws Exception {
    XASession session = (XASession) begin(Closed.SESSION);
    catchUp();
    disk.setUsableBytes(0);
    pass(2000);
    // Only a remote session goes on without waiting for the answer to a send.
    assumeThatCode(() -> send(session, "out", 1, 2)).doesNotThrowAnyException();
    session.close();
    disk.setUsableBytes(1L << 40);

    assertCode(XA_RBCOMMFAIL, () -> xa.end(XID, TMSUCCESS));
    assertOutcome(false);
  }

  @Test
  void aRestartThatRollsBackABranchUsesUpNoDeliveryAttempt() throws Exception {
    broker.close();
    start("maxDeliveries=1");
    connection = broker.connection();
    connection.start();
    begin(Closed.CONNECTION).close();

    broker.restart();

    assertThat(drain("in")).containsExactly(0, 1, 2);
  }

  @Test
  void aBranchWhoseConnectionIsTakenAwayRollsBackAtOnce() throws Exception {
    try (BrokerAdmin admin = broker.broker().admin()) {
      begin(Closed.CONNECTION);
      catchUp();
      admin.connections().forEach(each -> admin.closeConnection(each.id()));
    }
    connection.close();
    assertCode(XA_RBCOMMFAIL, () -> xa.end(XID, TMSUCCESS));
    assertOutcome(false);
  }

  @Test
  void endingWorkAfterAnOperatorsCloseReportsAFailedResource() throws Exception {
    begin(Closed.CONNECTION);
    catchUp();
    try (BrokerAdmin admin = broker.admin(null, null)) {
      admin.connections().stream()
          .filter(each -> each.consumers() > 0)
          .forEach(each -> admin.closeConnection(each.id()));
    }

    assertCode(XAException.XAER_RMFAIL, () -> xa.end(XID, TMSUCCESS));
    assertThat(drain("in")).isEqualTo(range(0, 3));
  }
}
