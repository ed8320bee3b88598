package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.transaction.Synchronization;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** ActiveMQ Classic's client with its {@code failover:} URL, cut off at chosen moments. */
@Tag("slow")
class OpenWireFailoverTest extends OpenWireFixture {
  private CuttingProxy proxy;

  @BeforeEach
  void startBehindAProxy() throws IOException {
    start("");
    proxy = closeLater(new CuttingProxy(listener.port()));
  }

  private String url() {
    return "failover:(" + proxy.url() + ")?maxReconnectDelay=50";
  }

  private void restart() {
    proxy.pointAt(0);
    proxy.cut();
    listener.close();
    start("");
    proxy.pointAt(listener.port());
  }

  /** Makes a call whose answer is lost, and breaks the link once the broker has done the work. */
  private void loseAnswerTo(Callable<?> call, Callable<Boolean> isDone, Runnable breakLink)
      throws Exception {
    proxy.drop(false, true);
    Future<?> outcome = inAnotherThread(call);
    eventually().ignoreExceptions().until(() -> proxy.hasDropped() && isDone.call());
    breakLink.run();
    outcome.get();
  }

  private long depthOf(String queue) throws JMSException {
    try (var factory = new SpillwayConnectionFactory(listener.url());
        BrokerAdmin admin = factory.createAdmin()) {
      return admin.queue(QueueRef.named(queue)).depth();
    }
  }

  @Test
  void aResentMessageIsDroppedAfterACutAndAfterARestart() throws Exception {
    Session session = classicAt(url(), null, "ann").createSession(false, Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    Callable<?> send =
        () -> {
          producer.send(session.createTextMessage("once"));
          return null;
        };
    loseAnswerTo(send, () -> depthOf("q") == 1, proxy::cut);
    loseAnswerTo(send, () -> depthOf("q") == 2, this::restart);
    assertThat(depthOf("q")).isEqualTo(2);
  }

  @Test
  void anOpenTransactionIsReplayedOnce() throws Exception {
    Session session = classicAt(url(), null, null).createSession(true, Session.SESSION_TRANSACTED);
    send(session, "q", "0");
    roundTrip(session);
    proxy.cut();
    send(session, "q", "1");
    session.commit();
    assertThat(drain("q")).containsExactly("0", "1");
  }

  private XASession xaSession() throws JMSException {
    XAConnection connection = xaFactory(url()).createXAConnection();
    closeLater(connection).start();
    return connection.createXASession();
  }

  @Test
  void anXaBranchIsNotDoneAgainHoweverFarItHadCome() throws Exception {
    XASession session = xaSession();
    XAResource xa = session.getXAResource();
    xa.start(xid(1), XAResource.TMNOFLAGS);
    send(session, "q", "once");
    xa.end(xid(1), XAResource.TMSUCCESS);
    proxy.cut();
    assertThat(xa.prepare(xid(1))).isEqualTo(XAResource.XA_OK);
    restart();
    roundTrip(session);
    loseAnswerTo(
        () -> {
          xa.commit(xid(1), false);
          return null;
        },
        () -> depthOf("q") == 1,
        this::restart);

    assertThat(xa.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    assertThat(drain("q")).containsExactly("once");
  }

  @Test
  void anXaBranchThatARestartHasUndoneCannotCommitItsSendsAlone() throws Exception {
    fill("in", 1);
    XASession session = xaSession();
    XAResource xa = session.getXAResource();
    MessageConsumer consumer = consumer(session, "in");
    xa.start(xid(1), XAResource.TMNOFLAGS);
    send(session, "out", next(consumer).getText());
    xa.end(xid(1), XAResource.TMSUCCESS);
    restart();

    assertThatThrownBy(() -> xa.prepare(xid(1))).isInstanceOf(XAException.class);
    assertThat(drain("out")).isEmpty();
    assertThat(depthOf("in")).isEqualTo(1);
  }

  @Test
  void aReplayThatLacksAnAcknowledgementIsRolledBack() throws Exception {
    fill("in", 1);
    Session session = classicAt(url(), null, null).createSession(true, Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "in");
    send(session, "out", next(consumer).getText());
    // The link breaks after the acknowledgement, and the client is past its own check for that.
    var context = ((ActiveMQSession) session).getTransactionContext();
    context.addSynchronization(
        new Synchronization() {
          @Override
          public void beforeEnd() throws JMSException {
            roundTrip(session);
            proxy.cut();
            roundTrip(
                ((ActiveMQSession) session)
                    .getConnection()
                    .createSession(false, Session.AUTO_ACKNOWLEDGE));
            context.setRollbackOnly(false);
          }
        });
    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("perhaps an acknowledgement");
    assertThat(drain("out")).isEmpty();

    send(session, "out", next(consumer).getText());
    session.commit();
    assertThat(drain("out")).containsExactly("0");
    assertThat(depthOf("in")).isZero();
  }

  @Test
  void theClientsOldCopiesStandForTheMessagesThatWereSentAgain() throws Exception {
    fill("q", 4);
    Session session = classicAt(url(), null, null).createSession(true, Session.SESSION_TRANSACTED);
    var consumer = (ActiveMQMessageConsumer) consumer(session, "q");
    texts(consumer, 2);
    eventually().until(() -> consumer.getMessageSize() == 2);
    proxy.pointAt(0);
    proxy.cut();
    eventually().until(() -> consumer.getMessageSize() == 0);
    proxy.pointAt(listener.port());
    eventually().until(() -> consumer.getMessageSize() == 2);
    session.rollback();

    assertThat(texts(consumer, 3)).containsExactly("0", "1", "2");
    session.commit();
    assertThat(depthOf("q")).isEqualTo(1);
  }
}
