package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.tck.BrokerFixture;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.nio.file.Path;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the XA forms of the API add to the broker's own rules for branches. */
class XaSessionTest extends Conformance {
  private final Xid xid = new TestXid(1);
  private XAConnection xaConnection;
  private XASession xaSession;
  private XAResource resource;

  @BeforeEach
  void openXaSession() throws JMSException {
    xaConnection = closeLater(factory.createXAConnection());
    xaConnection.start();
    xaSession = xaConnection.createXASession();
    resource = xaSession.getXAResource();
  }

  @Test
  void onlyWhatIsReceivedInsideABranchRollsBackWithIt() throws Exception {
    send(queue, "before", "inside", "suspended", "resumed", "after");
    MessageConsumer consumer = xaSession.createConsumer(queue);
    take(consumer);
    resource.start(xid, XAResource.TMNOFLAGS);
    take(consumer);
    resource.end(xid, XAResource.TMSUSPEND);
    take(consumer);
    resource.start(xid, XAResource.TMRESUME);
    assertThatThrownBy(() -> resource.end(new TestXid(2), XAResource.TMSUCCESS))
        .isInstanceOf(XAException.class);
    take(consumer);
    resource.end(xid, XAResource.TMSUCCESS);
    take(consumer);
    resource.rollback(xid);
    xaConnection.close();

    assertThat(drain(queue)).containsExactly("inside#2", "resumed#2");
  }

  @Test
  void aContextsPreparedBranchIsRecoveredAndCommittedElsewhere() throws Exception {
    try (XAJMSContext context = factory.createXAContext()) {
      XAResource own = context.getXAResource();
      assertThat(own.isSameRM(resource)).isTrue();
      own.start(xid, XAResource.TMNOFLAGS);
      context.getContext().createProducer().send(queue, "a");
      own.end(xid, XAResource.TMSUCCESS);
      assertThat(own.prepare(xid)).isEqualTo(XAResource.XA_OK);
    }
    assertThat(drain(queue)).isEmpty();

    Xid[] found = resource.recover(XAResource.TMSTARTRSCAN);
    assertThat(found).hasSize(1);
    assertThat(resource.recover(XAResource.TMNOFLAGS)).isEmpty();
    resource.commit(found[0], false);
    assertThat(drain(queue)).containsExactly("a");
  }

  @Test
  void localCommitAndRollbackAreRefused() throws Exception {
    XAJMSContext context = closeLater(factory.createXAContext());

    assertThat(xaSession.getTransacted()).isTrue();
    assertThatThrownBy(xaSession::commit).isInstanceOf(TransactionInProgressException.class);
    assertThatThrownBy(xaSession::rollback).isInstanceOf(TransactionInProgressException.class);
    assertThatThrownBy(context::commit).isInstanceOf(TransactionInProgressRuntimeException.class);
  }

  @Test
  @Tag("slow")
  void aBranchThatOutlivesItsTimeoutGivesItsMessageBack() throws Exception {
    send(queue, "a");
    MessageConsumer consumer = xaSession.createConsumer(queue);
    // Long enough that the branch is ended first, also on a machine that stalls.
    assertThat(resource.setTransactionTimeout(8)).isTrue();
    resource.start(xid, XAResource.TMNOFLAGS);
    take(consumer);
    resource.end(xid, XAResource.TMSUCCESS);

    assertThat(describe(take(session.createConsumer(queue)))).isEqualTo("a#2");
    assertThatThrownBy(() -> resource.commit(xid, true)).isInstanceOf(XAException.class);
  }

  @Test
  void anotherBrokerIsAnotherResourceManager(@TempDir Path dataDir) throws Exception {
    try (var other = new BrokerFixture(dataDir, Map.of());
        XAJMSContext context = other.newFactory().createXAContext()) {
      assertThat(resource.isSameRM(context.getXAResource())).isFalse();
    }
  }
}
