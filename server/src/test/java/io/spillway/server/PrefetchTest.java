package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.client.Unchecked;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PrefetchTest extends RemoteFixture {
  /** Enough in a row for a consumer to be fetching well ahead. */
  private static final int STREAK = 500;

  private MessageConsumer fastConsumerThatStops(Session session) throws JMSException {
    MessageConsumer consumer = consumer(session, "q");
    for (String expected : numbers(0, STREAK)) {
      assertThat(take(consumer)).isEqualTo(expected);
    }
    return consumer;
  }

  @Test
  void receiveNoWaitFindsWhatAnotherConsumerHasFetchedAhead() throws JMSException {
    start("maxDeliveries=1");
    fill("q", STREAK + 10);
    MessageConsumer other = consumer(session(), "q");
    BrokerAdmin admin = admin();
    fastConsumerThatStops(session());
    // A pause may have left it with only the first few, and the rest would be found before them.
    eventually()
        .until(
            () -> admin.queue(QueueRef.named("q")),
            queue -> queue.depth() == 10 && (queue.inFlight() == 10 || queue.inFlight() == 0));

    for (String expected : numbers(STREAK, STREAK + 10)) {
      Message message = other.receiveNoWait();
      assertThat(message.getBody(String.class)).isEqualTo(expected);
      assertThat(message.getJMSRedelivered()).isFalse();
    }
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void aListenerGetsWhatAStalledConsumerHasFetchedAhead() throws JMSException {
    start("");
    fill("q", STREAK + 10);
    fastConsumerThatStops(session());
    List<Message> got = new CopyOnWriteArrayList<>();
    consumer(session(), "q").setMessageListener(got::add);

    eventually().until(() -> got.size() == 10);
    assertThat(got).noneMatch(message -> Unchecked.get(message::getJMSRedelivered));
  }

  @Test
  void aBrowserSeesWhatHasBeenFetchedAhead() throws JMSException {
    start("");
    fill("q", STREAK + 10);
    Session browsing = session();
    fastConsumerThatStops(session());

    Enumeration<?> waiting = browsing.createBrowser(browsing.createQueue("q")).getEnumeration();
    assertThat(Collections.list(waiting)).hasSize(10);
  }

  @Test
  void threeSlowJobsGoToThreeConsumersThatStartInTurn() throws JMSException {
    start("");
    fill("q", 3);
    var working = new CountDownLatch(3);
    for (int i = 0; i < 3; i++) {
      consumer(session(), "q")
          .setMessageListener(
              job -> {
                working.countDown();
                eventually().until(() -> working.getCount() == 0);
              });
    }
    eventually().until(() -> working.getCount() == 0);
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aConsumerWhoseReceiveTimedOutStrandsNothing() throws JMSException {
    start("");
    Session session = session();
    MessageConsumer idle = consumer(session, "q");
    assertThat(idle.receive(20)).isNull();
    send(session, "q", "low");
    session
        .createProducer(session.createQueue("q"))
        .send(session.createTextMessage("high"), DeliveryMode.PERSISTENT, 9, 0);

    assertThat(drain(idle)).containsExactly("high", "low");
  }

  @Test
  void takingOneMessageForEachConnectionUsesUpNoOtherAttempts() throws JMSException {
    start("maxDeliveries=2");
    fill("q", 100);
    for (String expected : numbers(0, 100)) {
      try (Connection connection = connect(listener.url())) {
        Message message =
            consumer(connection.createSession(Session.CLIENT_ACKNOWLEDGE), "q")
                .receive(PATIENCE_MILLIS);
        assertThat(message.getBody(String.class)).isEqualTo(expected);
        assertThat(message.getIntProperty("JMSXDeliveryCount")).isEqualTo(1);
        message.acknowledge();
      }
    }
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void aRollbackComesAgainBeforeWhatWasFetchedAhead() throws JMSException {
    start("");
    fill("q", 2 * STREAK);
    Session session = session(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = fastConsumerThatStops(session);
    session.rollback();

    assertThat(drain(consumer)).isEqualTo(numbers(0, 2 * STREAK));
  }

  @Test
  void aTimeoutShorterThanARoundTripStillFindsAMessage() throws JMSException {
    start("");
    fill("q", 50);
    MessageConsumer consumer = consumer(session(), "q");
    for (String expected : numbers(0, 50)) {
      assertThat(consumer.receive(1).getBody(String.class)).isEqualTo(expected);
    }
  }

  @Test
  @Tag("slow")
  void aMessageThatIsSlowToArriveIsNotFetchedAgainByTheNextReceiveNoWait() throws Exception {
    start("heartbeatTimeout=10m");
    String large = "x".repeat(1_000_000);
    send(session(), "q", large);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    MessageConsumer consumer = consumer(connect(proxy.url()).createSession(), "q");

    proxy.hold();
    assertThat(consumer.receiveNoWait()).as("it gives up on a silent broker").isNull();
    var again = new FutureTask<>(consumer::receiveNoWait);
    var thread = new Thread(again);
    thread.start();
    eventually().until(() -> thread.getState() == Thread.State.TIMED_WAITING || again.isDone());
    proxy.letThrough();

    assertThat(large.equals(again.get().getBody(String.class))).isTrue();
    assertThat(proxy.relayedBytes()).isLessThan(large.length() * 3L / 2);
  }

  @Test
  void fetchingAheadClaimsNoGroup() throws JMSException {
    start("");
    fill("q", STREAK);
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    Message grouped = session.createTextMessage("grouped");
    grouped.setStringProperty("JMSXGroupID", "g");
    producer.send(grouped);
    fastConsumerThatStops(session());

    assertThat(drain("q")).containsExactly("grouped");
  }

  @Test
  void aMessageThatExpiresAfterItWasFetchedIsNotDelivered() throws JMSException {
    start("");
    Session session = session();
    fill("q", STREAK + 1000);
    MessageConsumer consumer = fastConsumerThatStops(session);
    assertThat(drain(consumer)).hasSize(1000);
    Session sending = session(Session.SESSION_TRANSACTED);
    Message fleeting = sending.createTextMessage("fleeting");
    send(sending, "q", "first");
    sending.createProducer(sending.createQueue("q")).send(fleeting, DeliveryMode.PERSISTENT, 4, 40);
    send(sending, "q", "last");
    sending.commit();

    assertThat(take(consumer)).isEqualTo("first");
    // A time to live counts from arrival, and the answer to this call comes behind the messages.
    consumer(session, "other");
    long arrived = System.currentTimeMillis();
    eventually().until(() -> System.currentTimeMillis() > arrived + 41);
    assertThat(take(consumer)).isEqualTo("last");
  }

  @Test
  void prefetchedMessagesDoNotOvertakeThoseThatALateAcknowledgementGivesBack() throws Exception {
    start("destination.timed.ackTimeout=50ms");
    fill("timed", 1);
    fill("q", 2000);
    Session session = session(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer timed = consumer(session, "timed");
    Message late = timed.receive(PATIENCE_MILLIS);
    timed.close();
    assertThat(take(consumer(session(), "timed"))).isEqualTo("0");
    MessageConsumer consumer = consumer(session, "q");
    for (int i = 0; i < 500; i++) {
      take(consumer);
    }

    assertThatThrownBy(late::acknowledge).hasMessageContaining("ackTimeout");
    assertThat(take(consumer)).isEqualTo("0");
  }
}
