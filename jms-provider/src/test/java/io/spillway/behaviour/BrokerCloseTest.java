package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerCloseTest extends AdminFixture {
  @Test
  void aMessageThatIsHeldWhenTheBrokerClosesIsFlaggedAndKeepsItsAttempts() throws JMSException {
    start("maxDeliveries=1");
    Session session = broker.session(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue("q");
    session.createProducer(queue).send(session.createMessage());
    assertThat(session.createConsumer(queue).receiveNoWait()).isNotNull();
    broker.broker().close();
    broker.restart();
    assertThatTheMessageComesFlagged();
  }

  @Test
  void aHeldNonPersistentMessageIsFlaggedAfterEachRestartAndLaterOnesAreNot() throws JMSException {
    start("");
    Session session = broker.session(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue("q");
    session.createProducer(queue).send(session.createMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(session.createConsumer(queue).receiveNoWait()).isNotNull();
    broker.broker().close();
    broker.restart();
    session = broker.session(Session.AUTO_ACKNOWLEDGE);
    session.createProducer(queue).send(session.createMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
    broker.restart();

    MessageConsumer consumer = broker.session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
    assertThat(consumer.receiveNoWait().getJMSRedelivered()).isTrue();
    assertThat(consumer.receiveNoWait().getJMSRedelivered()).isFalse();
  }

  /** The client's word that its application has the message comes as its session is closing. */
  @Test
  void aDeliveryThatIsReportedWhileTheConnectionClosesIsFlagged() throws Exception {
    start("maxDeliveries=1");
    fill("q", 1);
    HostLink link = broker.broker().connectAs(null, failure -> {});
    PrefetchConsumer consumer = prefetchOne(link.openSession(SessionLink.Mode.TRANSACTED));

    Task<Boolean> closing;
    synchronized (consumer) {
      closing = heldUp(link::closeLost);
      assertThatThrownBy(() -> consumer.markDelivered(1)).hasMessageContaining("closed");
    }
    closing.result();

    assertThatTheMessageComesFlagged();
  }

  @ParameterizedTest
  @ValueSource(strings = {"connection", "session"})
  void theBrokerWaitsForACloseThatAnotherThreadHasBegun(String what) throws Exception {
    start("maxDeliveries=1");
    fill("q", 1);
    HostLink link = broker.broker().connectAs(null, failure -> {});
    HostSession session = link.openSession(SessionLink.Mode.TRANSACTED);
    PrefetchConsumer consumer = prefetchOne(session);

    List<Task<Boolean>> closing;
    synchronized (consumer) {
      closing =
          List.of(
              heldUp(what.equals("session") ? session::close : link::closeLost),
              heldUp(broker.broker()::close));
    }
    for (Task<Boolean> each : closing) {
      each.result();
    }
    broker.restart();

    assertThatTheMessageComesFlagged();
  }

  private static PrefetchConsumer prefetchOne(HostSession session) {
    PrefetchConsumer consumer =
        session.openPrefetchConsumer(
            ConsumerSpec.of(Address.queue("q"), null, false),
            () -> {},
            () -> {},
            HeapAccount.UNLIMITED);
    assertThat(consumer.prefetch(PrefetchConsumer.Want.NOW, bytes -> true)).isNotNull();
    return consumer;
  }

  /** Begins a close in another thread, and lets it get as far as it can. */
  private Task<Boolean> heldUp(Runnable close) {
    Task<Boolean> task = inAnotherThread(Executors.callable(close, true));
    eventually().until(() -> task.future().isDone() || waitsInTheBroker(task.thread()));
    return task;
  }

  private static boolean waitsInTheBroker(Thread thread) {
    return thread.getState() != Thread.State.RUNNABLE
        && Stream.of(thread.getStackTrace())
            .map(StackTraceElement::getMethodName)
            .anyMatch(method -> method.equals("close"));
  }

  private void assertThatTheMessageComesFlagged() throws JMSException {
    Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
    Message again = session.createConsumer(session.createQueue("q")).receiveNoWait();
    assertThat(again).isNotNull();
    assertThat(again.getJMSRedelivered()).isTrue();
  }
}
