package io.spillway.behaviour;

import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_INVAL;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XA_HEURCOM;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBOTHER;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.TMENDRSCAN;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static javax.transaction.xa.XAResource.XA_OK;
import static javax.transaction.xa.XAResource.XA_RDONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.client.ClientConnection;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XASession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** XA as a transaction manager sees it. */
class XaTest extends BrokerFixture {
  private static final Xid ONE = new Id(1);
  private static final Xid TWO = new Id(2);

  private XASession session;
  private XAResource xa;

  private record Id(int number) implements Xid {
    @Override
    public int getFormatId() {
      return 42;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[number];
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {7};
    }
  }

  @BeforeEach
  void connect() throws JMSException {
    start("transactionTimeout=1m&destination.limited.maxMessages=2&whenFull=fail");
    fill("in", 3);
    reconnect();
  }

  private void reconnect() throws JMSException {
    session = xaSession(broker);
    xa = session.getXAResource();
  }

  private static XASession xaSession(TestBroker on) throws JMSException {
    ClientConnection connection = on.connection();
    connection.start();
    return connection.createXASession();
  }

  private void restart() throws JMSException {
    broker.restart();
    reconnect();
  }

  /** Starts a branch that receives one message and sends another. */
  private void begin(Xid xid) throws Exception {
    xa.start(xid, TMNOFLAGS);
    try (MessageConsumer consumer = consumer(session, "in")) {
      assertThat(take(consumer, 1)).containsExactly(0);
    }
    send(session, "out", 0, 1);
  }

  private void prepare(Xid xid) throws Exception {
    begin(xid);
    xa.end(xid, TMSUCCESS);
    assertThat(xa.prepare(xid)).isEqualTo(XA_OK);
  }

  private void assertOutcome(boolean committed) throws Exception {
    assertThat(drain("in")).isEqualTo(range(committed ? 1 : 0, 3));
    assertThat(drain("out")).isEqualTo(range(0, committed ? 1 : 0));
    assertThat(inDoubt()).isEmpty();
    assertThat(depth("in") + depth("out") + broker.broker().memoryUsed()).isZero();
  }

  private List<Xid> inDoubt() throws XAException {
    return Stream.of(xa.recover(TMSTARTRSCAN | TMENDRSCAN))
        .<Xid>map(xid -> new Id(xid.getGlobalTransactionId().length))
        .toList();
  }

  private static void assertCode(int code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(XAException.class, e -> assertThat(e.errorCode).isEqualTo(code));
  }

  private void complete(Xid xid, boolean commit) throws XAException {
    if (commit) {
      xa.commit(xid, false);
    } else {
      xa.rollback(xid);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, false", "true, true", "false, true"})
  void aPreparedBranchIsHiddenUntilAnotherConnectionCompletesIt(boolean commit, boolean restart)
      throws Exception {
    prepare(ONE);
    session.close();
    if (restart) {
      broker.restart();
    }
    reconnect();
    assertThat(inDoubt()).containsExactly(ONE);
    assertThat(xa.recover(TMNOFLAGS)).isEmpty();
    assertThat(browse(session, "in", null)).containsExactly(1, 2);
    assertThat(browse(session, "out", null)).isEmpty();

    complete(xa.recover(TMSTARTRSCAN)[0], commit);
    assertCode(XAER_NOTA, () -> complete(ONE, commit));
    assertOutcome(commit);
    restart();
    assertThat(inDoubt()).isEmpty();
    assertThat(depth("in") + depth("out")).isZero();
  }

  @Test
  void onePhaseNeedsNoPrepare() throws Exception {
    begin(ONE);
    xa.end(ONE, TMSUCCESS);
    xa.commit(ONE, true);
    assertOutcome(true);
  }

  @Test
  void anEmptyBranchIsReadOnlyAndCostsNoSync() throws Exception {
    long syncs = disk.syncs();
    xa.start(ONE, TMNOFLAGS);
    assertThat(consumer(session, "empty").receiveNoWait()).isNull();
    xa.end(ONE, TMSUCCESS);
    assertThat(xa.prepare(ONE)).isEqualTo(XA_RDONLY);
    assertCode(XAER_NOTA, () -> xa.commit(ONE, false));
    xa.start(ONE, TMNOFLAGS);
    xa.end(ONE, TMSUCCESS);
    xa.commit(ONE, true);
    assertThat(disk.syncs()).isEqualTo(syncs);
  }

  @Test
  void sessionsThatJoinShareOneOutcome() throws Exception {
    xa.start(ONE, TMNOFLAGS);
    take(consumer(session, "in"), 1);
    XASession joiner = xaSession(broker);
    joiner.getXAResource().start(ONE, TMJOIN);
    send(joiner, "out", 0, 1);
    xa.end(ONE, TMSUCCESS);
    assertCode(XAER_PROTO, () -> xa.prepare(ONE));
    joiner.getXAResource().end(ONE, TMSUCCESS);
    xa.prepare(ONE);
    xa.commit(ONE, false);
    assertOutcome(true);
  }

  @Test
  void workDoneWhileABranchIsSuspendedIsNotPartOfIt() throws Exception {
    begin(ONE);
    xa.end(ONE, TMSUSPEND);
    send(session, "aside", 0, 1);
    xa.start(TWO, TMNOFLAGS);
    send(session, "aside", 1, 2);
    xa.end(TWO, TMSUCCESS);
    xa.commit(TWO, true);
    xa.start(ONE, TMRESUME);
    send(session, "aside", 2, 3);
    xa.end(ONE, TMSUCCESS);
    xa.rollback(ONE);
    assertThat(drain("aside")).containsExactly(0, 1);
    assertOutcome(false);
  }

  @Test
  void aSuspendedBranchMustBeEndedBeforeItIsPrepared() throws Exception {
    begin(ONE);
    xa.end(ONE, TMSUSPEND);
    assertCode(XAER_PROTO, () -> xa.end(ONE, TMSUSPEND));
    assertCode(XAER_PROTO, () -> xa.start(ONE, TMJOIN));
    assertCode(XAER_PROTO, () -> xa.prepare(ONE));
    assertCode(XAER_PROTO, () -> xa.commit(ONE, true));
    xa.end(ONE, TMSUCCESS);
    xa.commit(ONE, true);
    assertOutcome(true);
  }

  @Test
  void theXidOfABranchThatWasRolledBackWhileSuspendedCanBeUsedAgain() throws Exception {
    begin(ONE);
    xa.end(ONE, TMSUSPEND);
    xa.rollback(ONE);
    begin(ONE);
    xa.end(ONE, TMSUSPEND);
    session.close();
    reconnect();
    xa.commit(ONE, true);
    assertOutcome(true);
  }

  @Test
  void aFailedBranchCanOnlyRollBack() throws Exception {
    begin(ONE);
    xa.end(ONE, TMFAIL);
    assertCode(XA_RBROLLBACK, () -> xa.start(ONE, TMJOIN));
    assertCode(XA_RBROLLBACK, () -> xa.prepare(ONE));
    assertOutcome(false);
  }

  @ParameterizedTest
  @CsvSource({"0, 60000", "5, 5000"})
  void aBranchThatIsNotPreparedInTimeRollsBack(int seconds, long millis) throws Exception {
    xa.setTransactionTimeout(seconds);
    begin(ONE);
    pass(millis - 1);
    send(session, "out", 1, 2);
    pass(1000);
    // A remote session does not wait for a send's answer, and so learns from the next.
    assertThatThrownBy(
            () -> {
              send(session, "out", 2, 3);
              catchUp();
              send(session, "out", 3, 4);
            })
        .isInstanceOf(TransactionRolledBackException.class);
    assertCode(XA_RBTIMEOUT, () -> xa.end(ONE, TMSUCCESS));
    xa.rollback(ONE);
    assertOutcome(false);
  }

  @Test
  void aTimeoutNeverTouchesAPreparedBranch() throws Exception {
    xa.setTransactionTimeout(1);
    prepare(ONE);
    pass(Duration.ofDays(30).toMillis());
    restart();
    pass(Duration.ofDays(30).toMillis());
    xa.commit(ONE, false);
    assertOutcome(true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDecisionByHandIsReportedAsHeuristicUntilItIsForgotten(boolean commit) throws Exception {
    prepare(ONE);
    broker.broker().branches().decideByHand(ONE, commit);
    for (int run = 0; run < 2; run++) {
      assertThat(inDoubt()).containsExactly(ONE);
      assertCode(commit ? XA_HEURCOM : XA_HEURRB, () -> xa.commit(ONE, false));
      assertCode(commit ? XA_HEURCOM : XA_HEURRB, () -> xa.rollback(ONE));
      assertCode(XAER_PROTO, () -> broker.broker().branches().decideByHand(ONE, !commit));
      assertThat(browse(session, "out", null)).hasSize(commit ? 1 : 0);
      restart();
    }
    xa.forget(ONE);
    assertCode(XAER_NOTA, () -> xa.forget(ONE));
    restart();
    assertOutcome(commit);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchKeepsItsDuplicateIdsAcrossARestart(boolean commit) throws Exception {
    broker.close();
    start("sendTimeout=0");
    reconnect();
    Setup sameId = (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "once");
    xa.start(ONE, TMNOFLAGS);
    send(session, producer(session, "out"), 0, 1, sameId);
    xa.end(ONE, TMSUCCESS);
    xa.prepare(ONE);
    restart();

    assertThatThrownBy(() -> send(session, producer(session, "out"), 1, 2, sameId))
        .hasMessageContaining("the same duplicate id");
    if (commit) {
      xa.commit(ONE, false);
    } else {
      xa.rollback(ONE);
    }
    send(session, producer(session, "out"), 2, 3, sameId);
    assertThat(drain("out")).containsExactly(commit ? 0 : 2);
  }

  @Test
  void aPreparedBranchKeepsItsRoomAcrossARestart() throws Exception {
    xa.start(ONE, TMNOFLAGS);
    send(session, "limited", 0, 2);
    xa.end(ONE, TMSUCCESS);
    xa.prepare(ONE);
    restart();
    assertThatThrownBy(() -> send(session, "limited", 2, 3))
        .isInstanceOf(ResourceAllocationException.class);
    begin(TWO);
    send(session, "limited", 2, 3);
    xa.end(TWO, TMSUCCESS);
    assertCode(XA_RBOTHER, () -> xa.prepare(TWO));
    xa.commit(ONE, false);
    assertThat(drain("limited")).containsExactly(0, 1);
    assertOutcome(false);
  }

  @Test
  void resourcesAreTheSameManagerIfTheyReachTheSameBroker(@TempDir Path elsewhere)
      throws Exception {
    assertThat(xa.isSameRM(xaSession(broker).getXAResource())).isTrue();
    assertThat(xa.isSameRM(null)).isFalse();
    try (var other = new TestBroker(elsewhere, "")) {
      assertThat(xa.isSameRM(xaSession(other).getXAResource())).isFalse();
    }
  }

  @Test
  void anUnknownOrMalformedXidChangesNothing() throws Exception {
    XAResource other = xaSession(broker).getXAResource();
    begin(ONE);
    assertCode(XAER_NOTA, () -> other.start(TWO, TMJOIN));
    assertCode(XAER_NOTA, () -> other.start(TWO, TMRESUME));
    assertCode(XAER_NOTA, () -> xa.end(TWO, TMSUCCESS));
    assertCode(XAER_NOTA, () -> xa.prepare(TWO));
    assertCode(XAER_NOTA, () -> xa.commit(TWO, true));
    assertCode(XAER_NOTA, () -> xa.commit(TWO, false));
    assertCode(XAER_NOTA, () -> xa.rollback(TWO));
    assertCode(XAER_NOTA, () -> xa.forget(TWO));
    assertCode(XAER_INVAL, () -> other.start(null, TMNOFLAGS));
    assertCode(XAER_INVAL, () -> other.start(new Id(65), TMNOFLAGS));
    assertCode(XAER_INVAL, () -> other.start(TWO, TMSUCCESS));
    assertCode(XAER_INVAL, () -> xa.end(ONE, TMJOIN));
    assertCode(XAER_INVAL, () -> xa.recover(TMJOIN));
    assertCode(XAER_INVAL, () -> xa.setTransactionTimeout(-1));
    xa.end(ONE, TMSUCCESS);
    xa.commit(ONE, true);
    assertOutcome(true);
  }

  @Test
  void aCallOutOfOrderChangesNothing() throws Exception {
    XAResource other = xaSession(broker).getXAResource();
    begin(ONE);
    assertCode(XAER_DUPID, () -> xa.start(ONE, TMNOFLAGS));
    assertCode(XAER_DUPID, () -> other.start(ONE, TMNOFLAGS));
    assertCode(XAER_PROTO, () -> xa.start(TWO, TMNOFLAGS));
    assertCode(XAER_PROTO, () -> other.end(ONE, TMSUCCESS));
    assertCode(XAER_PROTO, () -> xa.prepare(ONE));
    assertCode(XAER_PROTO, () -> xa.commit(ONE, true));
    assertCode(XAER_PROTO, () -> xa.forget(ONE));

    xa.end(ONE, TMSUCCESS);
    assertCode(XAER_PROTO, () -> xa.end(ONE, TMSUCCESS));
    assertCode(XAER_PROTO, () -> xa.start(ONE, TMRESUME));
    assertCode(XAER_PROTO, () -> xa.commit(ONE, false));
    assertCode(XAER_PROTO, () -> broker.broker().branches().decideByHand(ONE, true));

    xa.prepare(ONE);
    assertCode(XAER_DUPID, () -> xa.start(ONE, TMNOFLAGS));
    assertCode(XAER_PROTO, () -> xa.start(ONE, TMJOIN));
    assertCode(XAER_PROTO, () -> xa.prepare(ONE));
    assertCode(XAER_PROTO, () -> xa.commit(ONE, true));
    assertCode(XAER_PROTO, () -> xa.forget(ONE));
    xa.commit(ONE, false);
    assertOutcome(true);
  }

  @Test
  void aClientsRedeliveryPolicyHoldsForABranchThatIsRolledBackAfterARestart() throws Exception {
    broker.close();
    start("jms.redeliveryPolicy.maximumRedeliveries=0");
    reconnect();
    prepare(ONE);
    restart();
    xa.rollback(ONE);

    assertThat(drain("DLQ")).containsExactly(0);
  }
}
