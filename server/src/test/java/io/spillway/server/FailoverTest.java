package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Overview;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverTest extends RemoteFixture {
  private CuttingProxy proxy;

  private Connection throughProxy(String brokerSettings, String settings) throws Exception {
    start(brokerSettings);
    proxy = closeLater(new CuttingProxy(listener.port()));
    return connect(proxy.failoverUrl(settings));
  }

  /** What happens between a lost answer and the next link. */
  enum Outage {
    CUT,
    RESTART
  }

  /** Makes a call whose request or answer is lost, and returns its outcome. */
  private Future<?> interrupted(boolean reachesBroker, Runnable meanwhile, Callable<?> call) {
    long before = effects();
    proxy.drop(!reachesBroker, reachesBroker);
    Future<?> outcome = inAnotherThread(call);
    // What is dropped first may be a heartbeat, or the answer to something earlier.
    eventually().until(() -> proxy.hasDropped() && (!reachesBroker || effects() > before));
    meanwhile.run();
    proxy.cut();
    return outcome;
  }

  /** Counts the messages that have reached a queue, and the branches that are prepared. */
  private long effects() {
    try (var factory = new SpillwayConnectionFactory("vm://" + brokerName);
        BrokerAdmin admin = factory.createAdmin()) {
      Overview now = admin.overview();
      return now.traffic().added() + now.branchesInDoubt();
    }
  }

  private Runnable outage(Outage outage) {
    return () -> {
      if (outage == Outage.RESTART) {
        proxy.pointAt(0);
        listener.close();
        start("");
        proxy.pointAt(listener.port());
      }
    };
  }

  private static Callable<?> sending(Session session, MessageProducer producer, String text) {
    return () -> {
      producer.send(session.createTextMessage(text));
      return null;
    };
  }

  private static Callable<?> committing(Session session) {
    return () -> {
      session.commit();
      return null;
    };
  }

  @ParameterizedTest
  @CsvSource({"true, CUT", "false, CUT", "true, RESTART", "false, RESTART"})
  void aSendInFlightArrivesOnce(boolean reachesBroker, Outage outage) throws Exception {
    Session session = throughProxy("", "").createSession();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.send(session.createTextMessage("before"));

    interrupted(reachesBroker, outage(outage), sending(session, producer, "in flight")).get();
    producer.send(session.createTextMessage("after"));

    assertThat(drain("q")).containsExactly("before", "in flight", "after");
  }

  @ParameterizedTest
  @CsvSource({"true, CUT", "false, CUT", "true, RESTART", "false, RESTART"})
  void aCommitInFlightIsCalledRolledBackOnlyIfItWas(boolean reachesBroker, Outage outage)
      throws Exception {
    Session session = throughProxy("", "").createSession(Session.SESSION_TRANSACTED);
    fill("in", 1);
    send(session, "out", take(consumer(session, "in")));

    Future<?> commit = interrupted(reachesBroker, outage(outage), committing(session));

    if (reachesBroker) {
      commit.get();
    } else {
      assertThatThrownBy(commit::get).hasCauseInstanceOf(TransactionRolledBackException.class);
    }
    assertThat(drain("out")).hasSize(reachesBroker ? 1 : 0);
    assertThat(drain("in")).hasSize(reachesBroker ? 0 : 1);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"no broker", "another store", "no failover"})
  void anOutcomeThatCannotBeLearntIsAnErrorOfItsOwn(String why) throws Exception {
    Connection connection =
        throughProxy("", "failoverTimeout=" + (why.equals("no broker") ? "1s" : "1m"));
    Session session =
        (why.equals("no failover") ? connect(proxy.url()) : connection)
            .createSession(Session.SESSION_TRANSACTED);
    send(session, "q", "x");
    int next =
        why.equals("another store")
            ? closeLater(BrokerListener.start("vm://other?port=0&persistent=false")).port()
            : 0;

    Future<?> commit = interrupted(true, () -> proxy.pointAt(next), committing(session));

    assertThatThrownBy(commit::get)
        .cause()
        .isExactlyInstanceOf(JMSException.class)
        .hasFieldOrPropertyWithValue("errorCode", "OUTCOME_UNKNOWN");
    assertThat(drain("q")).containsExactly("x");
  }

  @Test
  void aTransactionThatLostItsLinkCommitsNoPart() throws Exception {
    Session session = throughProxy("", "").createSession(Session.SESSION_TRANSACTED);
    send(session, "q", "first half");
    proxy.cut();
    send(session, "q", "second half");

    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
    send(session, "q", "again");
    session.commit();
    assertThat(drain("q")).containsExactly("again");
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, 4})
  void acknowledgingWhatALostLinkDeliveredFails(int mode) throws Exception {
    Session session = throughProxy("", "").createSession(mode);
    fill("q", 1);
    MessageConsumer consumer = consumer(session, "q");
    Message stale = consumer.receive(PATIENCE_MILLIS);
    proxy.cut();
    eventually().until(() -> log().contains("Reconnecting"));

    assertThatThrownBy(stale::acknowledge).hasMessageContaining("delivered again");
    Message again = consumer.receive(PATIENCE_MILLIS);
    assertThat(again.getJMSRedelivered()).isTrue();
    again.acknowledge();
    session.close();
    assertThat(drain("q")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void listenersTemporaryQueuesAndTheClientIdComeBack(Outage outage) throws Exception {
    Connection connection = throughProxy("", "clientId=shop");
    List<JMSException> reported = new CopyOnWriteArrayList<>();
    connection.setExceptionListener(reported::add);
    Session session = connection.createSession();
    TemporaryQueue replies = session.createTemporaryQueue();
    BlockingQueue<Message> got = new LinkedBlockingQueue<>();
    Session listening = connection.createSession();
    listening.createConsumer(replies).setMessageListener(got::add);
    listening.createDurableConsumer(session.createTopic("news"), "s").setMessageListener(got::add);

    proxy.drop(true, true); // The broker still has the old link when the new one comes.
    outage(outage).run();
    proxy.cut();
    session.createProducer(session.createTopic("news")).send(session.createMessage());
    Session other = session();
    other.createProducer(replies).send(other.createMessage());

    eventually().until(() -> got.size() == 2);
    assertThatThrownBy(() -> connect(listener.url() + "?clientId=shop"))
        .isInstanceOf(InvalidClientIDException.class);
    assertThat(reported).isEmpty();
  }

  @Test
  void aMessageThatItsListenerRecoveredComesAgainOnTheNextLink() throws Exception {
    Session session = throughProxy("redeliveryDelay=1s", "").createSession();
    List<String> got = new CopyOnWriteArrayList<>();
    fill("q", 2);

    consumer(session, "q")
        .setMessageListener(
            message -> {
              try {
                got.add(message.getBody(String.class));
                if (got.size() == 1) {
                  session.recover();
                } else if (got.size() == 2) {
                  proxy.cut();
                }
              } catch (JMSException e) {
                throw new AssertionError(e);
              }
            });

    eventually().untilAsserted(() -> assertThat(got).containsExactlyInAnyOrder("0", "0", "1"));
  }

  @Test
  void aBranchThatLostItsLinkSendsNothingOutsideItself() throws Exception {
    XASession session = ((XAConnection) throughProxy("", "")).createXASession();
    XAResource xa = session.getXAResource();
    xa.start(xid(1), XAResource.TMNOFLAGS);
    send(session, "q", "first half");
    proxy.cut();
    eventually().until(() -> log().contains("Reconnecting"));

    assertThatThrownBy(() -> send(session, "q", "second half"))
        .isInstanceOf(TransactionRolledBackException.class);
    assertXaCode(XAException.XA_RBCOMMFAIL, () -> xa.end(xid(1), XAResource.TMSUCCESS));
    xa.rollback(xid(1));
    xa.start(xid(2), XAResource.TMNOFLAGS);
    send(session, "q", "whole");
    xa.end(xid(2), XAResource.TMSUCCESS);
    assertThatThrownBy(interrupted(true, () -> {}, () -> xa.prepare(xid(2)))::get)
        .cause()
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
    assertThat(xa.recover(XAResource.TMSTARTRSCAN)).containsExactly(xid(2));
    xa.commit(xid(2), false);
    assertThat(drain("q")).containsExactly("whole");
  }

  @Test
  @Tag("slow")
  void aSilentLinkIsNoticedByItsHeartbeat() throws Exception {
    Session session = throughProxy("heartbeatTimeout=1s", "").createSession();
    proxy.drop(true, true);
    eventually().until(() -> log().contains("timed out"));
    proxy.cut();

    send(session, "q", "after");
    // In process, where so short a heartbeat cannot end the connection.
    Session embedded = connect("vm://" + brokerName).createSession();
    assertThat(drain(consumer(embedded, "q"))).containsExactly("after");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLinkThatIsLostForGoodEndsAReceiveAndIsReportedOnce(boolean failover) throws Exception {
    Connection withFailover = throughProxy("", "maxReconnectAttempts=2");
    Connection connection = failover ? withFailover : connect(proxy.url());
    List<JMSException> reported = new CopyOnWriteArrayList<>();
    connection.setExceptionListener(reported::add);
    Future<Message> receive = inAnotherThread(consumer(connection.createSession(), "q")::receive);
    proxy.pointAt(0);
    proxy.cut();

    assertThatThrownBy(receive::get)
        .hasCauseInstanceOf(JMSException.class)
        .hasMessageContaining("was lost");
    eventually().until(() -> reported.size() == 1);
  }

  @Test
  void closeEndsASendThatWaitsForABroker() throws Exception {
    Connection connection = throughProxy("", "failoverTimeout=1h");
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    Future<?> send = interrupted(false, () -> proxy.pointAt(0), sending(session, producer, "x"));

    connection.close();
    assertThatThrownBy(send::get).hasCauseInstanceOf(JMSException.class);
  }

  @Test
  void aWrongPasswordIsNotTriedAgain() throws Exception {
    assertThatThrownBy(() -> throughProxy("users.a=b", "user=a&password=c&failoverTimeout=1h"))
        .isInstanceOf(JMSSecurityException.class);
  }
}
