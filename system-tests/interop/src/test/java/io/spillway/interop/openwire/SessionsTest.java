package io.spillway.interop.openwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BranchId;
import io.spillway.server.migrate.IsolatedClients;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TextMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Consuming, transactions and errors, as each of Classic's clients does them. */
class SessionsTest extends ClientSuite {
  private static final int INDIVIDUAL_ACKNOWLEDGE = 4;

  /** Classic's client does not wait for a session's close, but it does for the next request. */
  private static void closeAndWait(Session session, Connection connection) throws JMSException {
    session.close();
    connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createTemporaryQueue();
  }

  @Test
  void everyAutomaticModeSettlesMoreThanAPrefetch() throws Exception {
    String prefetch = "jms.prefetchPolicy.all=10";
    settle(connect(prefetch), Session.AUTO_ACKNOWLEDGE);
    settle(connect(prefetch, "jms.optimizeAcknowledge=true"), Session.AUTO_ACKNOWLEDGE);
    settle(connect(prefetch), Session.DUPS_OK_ACKNOWLEDGE);
  }

  private void settle(Connection connection, int mode) throws JMSException {
    Session session = connection.createSession(false, mode);
    send(session, numbers(0, 35));
    assertThat(texts(consumer(session), 35)).containsExactly(numbers(0, 35));
    closeAndWait(session, connection);
    assertThat(drain()).isEmpty();
  }

  @Test
  void whatIsNotAcknowledgedComesAgain() throws Exception {
    Session session = connect().createSession(false, Session.CLIENT_ACKNOWLEDGE);
    send(session, "a", "b", "c");
    MessageConsumer consumer = consumer(session);
    next(consumer).acknowledge();
    next(consumer);

    session.close();

    MessageConsumer again = consumer(classic());
    assertThat(List.of(next(again).getJMSRedelivered(), next(again).getJMSRedelivered()))
        .as("b was seen, and c only prefetched")
        .containsExactly(true, false);
  }

  @Test
  void oneMessageIsAcknowledgedAlone() throws Exception {
    Connection connection = connect();
    Session session = connection.createSession(false, INDIVIDUAL_ACKNOWLEDGE);
    send(session, "a", "b", "c");
    MessageConsumer consumer = consumer(session);
    next(consumer);
    next(consumer).acknowledge();

    closeAndWait(session, connection);

    assertThat(drain()).containsExactly("a", "c");
  }

  @Test
  void aListenerGetsAsynchronousSendsThatPassAWindow() throws Exception {
    BlockingQueue<Message> received = new LinkedBlockingQueue<>();
    consumer(classic()).setMessageListener(client.listener(received::add));

    send(classic("jms.useAsyncSend=true", "jms.producerWindowSize=5000"), numbers(0, 50));

    for (String expected : numbers(0, 50)) {
      var message = (TextMessage) received.poll(WAIT_MILLIS, TimeUnit.MILLISECONDS);
      assertThat(message.getText()).isEqualTo(expected);
    }
  }

  @Test
  void aConsumerWithNoPrefetchPulls() throws Exception {
    Session session = classic();
    MessageConsumer consumer =
        session.createConsumer(session.createQueue(name + "?consumer.prefetchSize=0"));
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(consumer.receive(20)).isNull();

    send(session, "a", "b");

    assertThat(texts(consumer, 1)).containsExactly("a");
    assertThat(drain()).containsExactly("b");
  }

  @Test
  void anExclusiveConsumerGetsEverything() throws Exception {
    Session session = classic();
    Queue exclusive = session.createQueue(name + "?consumer.exclusive=true");
    MessageConsumer first = session.createConsumer(exclusive);
    session.createConsumer(exclusive);

    send(session, numbers(0, 6));

    assertThat(texts(first, 6)).containsExactly(numbers(0, 6));
  }

  @Test
  void aBrowserEndsAndTakesNothing() throws Exception {
    Session session = classic("jms.prefetchPolicy.all=2");
    send(session, numbers(0, 5));
    List<String> seen = new ArrayList<>();

    Enumeration<?> messages = session.createBrowser(session.createQueue(name)).getEnumeration();
    while (messages.hasMoreElements()) {
      seen.add(IsolatedClients.asJakarta(messages.nextElement(), TextMessage.class).getText());
    }

    assertThat(seen).containsExactly(numbers(0, 5));
    assertThat(drain()).isEqualTo(seen);
  }

  @Test
  void aTransactionCommitsOrRollsBackAsAWhole() throws Exception {
    Connection connection = connect("jms.redeliveryPolicy.initialRedeliveryDelay=0");
    Session session = connection.createSession(true, 0);
    send(session, "dropped");
    session.rollback();
    send(session, "a");
    session.commit();
    MessageConsumer consumer = consumer(session);
    next(consumer);
    session.rollback();

    assertThat(next(consumer).getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    send(session, "b");
    session.commit();
    closeAndWait(session, connection);

    assertThat(drain()).containsExactly("b");
  }

  @Test
  void aMessageThatTheClientGivesUpOnBecomesADeadLetter() throws Exception {
    String policy = "jms.redeliveryPolicy.";
    Session session =
        connect(policy + "maximumRedeliveries=1", policy + "initialRedeliveryDelay=0")
            .createSession(true, 0);
    send(own(), name);
    MessageConsumer consumer = consumer(session);
    for (int delivery = 0; delivery < 2; delivery++) {
      next(consumer);
      session.rollback();
    }

    Session reader = classic();
    var letter = (TextMessage) next(reader.createConsumer(reader.createQueue("DLQ")));

    assertThat(letter.getText()).isEqualTo(name);
    assertThat(letter.getStringProperty("dlqDeliveryFailureCause")).contains("redelivery policy");
  }

  @Test
  void aPreparedBranchIsRecoveredByAnotherConnection() throws Exception {
    Xid xid = new BranchId(1, name.getBytes(), new byte[] {1});
    send(own(), "taken");
    XAConnection first = started(client.xaFactory(url()).createXAConnection());
    XASession session = first.createXASession();
    session.getXAResource().start(xid, XAResource.TMNOFLAGS);
    next(consumer(session));
    send(session, "sent");
    session.getXAResource().end(xid, XAResource.TMSUCCESS);
    assertThat(session.getXAResource().prepare(xid)).isEqualTo(XAResource.XA_OK);
    first.close();
    assertThat(drain()).isEmpty();

    XAResource recovery =
        started(client.xaFactory(url()).createXAConnection()).createXASession().getXAResource();
    assertThat(recovery.recover(XAResource.TMSTARTRSCAN))
        .anyMatch(found -> BranchId.same(found, xid));
    recovery.commit(xid, false);

    assertThat(drain()).containsExactly("sent");
    assertThatThrownBy(() -> recovery.prepare(new BranchId(1, new byte[1], new byte[1])))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_NOTA);
  }

  @Test
  void aDurableSubscriptionOutlivesItsConnection() throws Exception {
    Connection first = connect("jms.clientID=" + name);
    Session session = first.createSession(false, Session.AUTO_ACKNOWLEDGE);
    session.createDurableSubscriber(session.createTopic(name), "news", "JMSPriority = 4", false);
    first.close();
    Session sender = own();
    sender.createProducer(null).send(sender.createTopic(name), sender.createMessage(), 2, 9, 0);
    send(sender, sender.createTopic(name), "kept");

    session = classic("jms.clientID=" + name);
    MessageConsumer subscriber =
        session.createDurableSubscriber(
            session.createTopic(name), "news", "JMSPriority = 4", false);

    assertThat(texts(subscriber, 1)).containsExactly("kept");
    subscriber.close();
    session.unsubscribe("news");
    Session same = session;
    assertThrows("InvalidDestinationException", () -> same.unsubscribe("news"));
  }

  @Test
  void aFailoverUrlTakesOurClientsMessagesWithOrWithoutIds() throws Exception {
    String url = "failover:(" + bareUrl() + ")?maxReconnectAttempts=0";
    Session session =
        started(client.factory(url).createConnection("ann", "secret")).createSession(false, 1);
    Session sender = own();
    MessageProducer producer = sender.createProducer(sender.createQueue(name));
    MessageConsumer consumer = consumer(session);

    for (String text : numbers(0, 6)) {
      producer.setDisableMessageID(text.compareTo("3") >= 0);
      producer.send(sender.createTextMessage(text));
    }

    assertThat(texts(consumer, 6)).containsExactly(numbers(0, 6));
  }

  @Test
  void refusalsAreTheExceptionsThatClassicThrows() throws Exception {
    Session session = classic("jms.clientID=" + name);
    TemporaryQueue others = classic().createTemporaryQueue();

    assertThrows("InvalidClientIDException", () -> connect("jms.clientID=" + name));
    assertThrows(
        "JMSSecurityException",
        () -> started(client.factory(bareUrl()).createConnection("ann", "wrong")));
    assertThrows("InvalidDestinationException", () -> session.createConsumer(others));
    assertThrows(
        "InvalidDestinationException",
        () -> send(session, session.createQueue("x".repeat(5000)), "lost"));
  }

  private void assertThrows(String exception, ThrowingCallable call) {
    assertThatThrownBy(call).extracting(client::nameOf).isEqualTo(exception);
  }
}
