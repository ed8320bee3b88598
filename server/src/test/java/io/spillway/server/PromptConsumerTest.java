package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.client.Unchecked;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** A consumer that keeps up is sent messages as they arrive, and reports them in runs. */
class PromptConsumerTest extends RemoteFixture {
  private static final int STREAK = 200;

  /** Has it wait for each message in turn, which leaves its fetch standing. */
  private MessageConsumer promptConsumerThatStops(Session session, Session sending)
      throws Exception {
    MessageConsumer consumer = consumer(session, "q");
    MessageProducer producer = sending.createProducer(sending.createQueue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    var taken = new Semaphore(0);
    Future<?> sender =
        inAnotherThread(
            () -> {
              for (String text : numbers(0, STREAK)) {
                producer.send(sending.createTextMessage(text));
                taken.acquire();
              }
              return null;
            });
    for (String expected : numbers(0, STREAK)) {
      assertThat(take(consumer)).isEqualTo(expected);
      taken.release();
    }
    sender.get();
    return consumer;
  }

  @Test
  void whatArrivesAfterItStopsGoesToAnotherConsumer() throws Exception {
    start("maxDeliveries=1");
    Session sending = session();
    Session listening = session();
    promptConsumerThatStops(session(), sending);
    send(sending, "q", "a", "b", "c");
    List<Message> got = new CopyOnWriteArrayList<>();
    consumer(listening, "q").setMessageListener(got::add);

    eventually().until(() -> got.size() == 3);
    assertThat(got).noneMatch(message -> Unchecked.get(message::getJMSRedelivered));
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void aLargeMessageReachesAConsumerThatWaitsBehindIt() throws Exception {
    start("");
    Session sending = session();
    MessageConsumer other = consumer(session(), "q");
    promptConsumerThatStops(session(), sending);
    Future<String> waiting = inAnotherThread(() -> take(other));
    String large = "x".repeat(400_000);
    send(sending, "q", large);

    assertThat(large.equals(waiting.get())).isTrue();
  }

  @Test
  void receiveNoWaitFindsAMessageBehindSeveralThatHaveStopped() throws Exception {
    start("");
    Session sending = session();
    MessageConsumer other = consumer(session(), "q");
    MessageConsumer first = promptConsumerThatStops(session(), sending);
    MessageConsumer second = promptConsumerThatStops(session(), sending);
    for (int i = 0; i < 20; i++) {
      for (MessageConsumer prompt : List.of(first, second, first, second)) {
        send(sending, "q", "keeps it prompt");
        take(prompt);
      }
      send(sending, "q", "wanted");

      assertThat(drain(other)).containsExactly("wanted");
    }
  }

  @Test
  void itClaimsNoGroupAfterItStops() throws Exception {
    start("");
    Session sending = session();
    promptConsumerThatStops(session(), sending);

    assertThatANewGroupGoesToAnother(sending);
  }

  @Test
  void itClaimsNoGroupAfterItsReceiveTimesOut() throws Exception {
    start("");
    Session sending = session();
    Session receiving = session();
    fill("q", STREAK);
    MessageConsumer consumer = consumer(receiving, "q");
    for (int i = 0; i < STREAK; i++) {
      take(consumer);
    }
    assertThat(consumer.receive(20)).isNull();
    consumer(receiving, "other"); // Its answer shows that the broker knows of the timeout.

    assertThatANewGroupGoesToAnother(sending);
  }

  private void assertThatANewGroupGoesToAnother(Session sending) throws JMSException {
    Message grouped = sending.createTextMessage("grouped");
    grouped.setStringProperty("JMSXGroupID", "g");
    sending.createProducer(sending.createQueue("q")).send(grouped);

    assertThat(take(consumer(session(), "q"))).isEqualTo("grouped");
  }

  @Test
  void itHoldsNothingBackWhileItsSessionWaitsForRoom() throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=10m");
    Session sending = session();
    Session blocked = session();
    send(sending, "full", "first");
    promptConsumerThatStops(blocked, sending);
    Future<?> waiting =
        inAnotherThread(
            () -> {
              send(blocked, "full", "second");
              return null;
            });
    BrokerAdmin admin =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createAdmin());
    eventually()
        .until(
            () ->
                admin.queue(QueueRef.named("full")).diagnosis().stream()
                    .anyMatch(finding -> finding.text().contains("1 sender waiting")));
    send(sending, "q", "next");

    assertThat(take(consumer(sending, "q"))).isEqualTo("next");
    assertThat(take(consumer(sending, "full"))).isEqualTo("first");
    waiting.get();
  }

  @Test
  void twoConsumersOfOneSessionAcknowledgeExactlyWhatTheyTook() throws JMSException {
    start("");
    fill("a", 3 * STREAK);
    fill("b", 3 * STREAK);
    try (Session session = session()) {
      MessageConsumer first = consumer(session, "a");
      MessageConsumer second = consumer(session, "b");
      for (int i = 0; i < STREAK; i++) {
        take(first);
        take(second);
        take(first);
      }
    }

    assertThat(drain("a")).isEqualTo(numbers(2 * STREAK, 3 * STREAK));
    assertThat(drain("b")).isEqualTo(numbers(STREAK, 3 * STREAK));
  }

  @Test
  void aListenerThatFailsInARunGetsOnlyThatMessageAgain() throws JMSException {
    start("");
    fill("q", 2 * STREAK);
    List<String> got = new CopyOnWriteArrayList<>();
    String failing = Integer.toString(STREAK);
    try (Session session = session()) {
      consumer(session, "q")
          .setMessageListener(
              message -> {
                String text = Unchecked.get(() -> message.getBody(String.class));
                got.add(text);
                if (text.equals(failing) && !Unchecked.get(message::getJMSRedelivered)) {
                  throw new IllegalStateException("Not this time");
                }
              });
      eventually().until(() -> got.size() > 2 * STREAK);
    }

    assertThat(got).hasSize(2 * STREAK + 1).containsAll(numbers(0, 2 * STREAK));
    assertThat(got).filteredOn(failing::equals).hasSize(2);
    assertThat(drain("q")).isEmpty();
  }
}
