package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StopAndCloseTest extends Conformance {
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @Override
  Map<String, String> settings() {
    return Map.of("destination.small.maxMessages", "1", "sendTimeout", "1m");
  }

  private Work ending(String what, Session own, MessageConsumer consumer) {
    return switch (what) {
      case "stop" -> connection::stop;
      case "connection" -> connection::close;
      case "session" -> own::close;
      default -> consumer::close;
    };
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"stop", "connection", "session", "consumer"})
  void endingWaitsForAListenerWhichKeepsItsSession(String what) throws Exception {
    Gate gate = gate();
    Queue replies = session.createQueue("replies");
    Session own = connection.createSession();
    MessageConsumer consumer = own.createConsumer(queue);
    consumer.setMessageListener(
        listener(
            message -> {
              gate.pass();
              own.createProducer(replies).send(own.createTextMessage("reply"));
            }));
    send(queue, "a", "b");
    gate.awaitArrival();

    Background<Boolean> end = inBackground(ending(what, own, consumer)).blocks();
    gate.open();
    end.result();

    assertThat(drain(replies)).containsExactly("reply");
    assertThat(drain(queue)).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"connection", "session", "consumer"})
  void closingEndsABlockedReceiveWithNull(String what) throws Exception {
    Session own = connection.createSession();
    MessageConsumer consumer = own.createConsumer(queue);
    Background<Message> receive = new Background<>(consumer::receive).blocks();

    ending(what, own, consumer).run();

    assertThat(receive.result()).isNull();
    assertThatThrownBy(consumer::receiveNoWait).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aReceiveWaitsOutAStop() throws Exception {
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    Background<Message> receive = new Background<>(consumer::receive).blocks();
    connection.stop();
    send(queue, "a");
    receive.blocks();
    connection.start();

    assertThat(describe(receive.result())).isEqualTo("a");
  }

  @Test
  void aReceiveTimesOutWhileStopped() throws Exception {
    send(queue, "a");
    connection.stop();
    MessageConsumer consumer = connection.createSession().createConsumer(queue);

    assertThat(consumer.receive(20)).isNull();
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aListenerThatStopWaitsForCanStillReceiveItsReply() throws Exception {
    Gate gate = gate();
    Queue replies = session.createQueue("replies");
    MessageConsumer replyConsumer = connection.createSession().createConsumer(replies);
    connection
        .createSession()
        .createConsumer(queue)
        .setMessageListener(
            listener(
                message -> {
                  gate.pass();
                  seen.add(describe(take(replyConsumer)));
                }));
    send(queue, "request");
    gate.awaitArrival();
    Background<Boolean> stop = inBackground(connection::stop).blocks();
    send(replies, "reply");
    gate.open();
    stop.result();

    assertThat(seen).containsExactly("reply");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stop", "connection", "session"})
  void aListenerIsRefusedWhatWouldWaitForItself(String what) throws Exception {
    Session own = connection.createSession();
    MessageConsumer consumer = own.createConsumer(queue);
    consumer.setMessageListener(
        listener(
            message -> {
              assertThatThrownBy(ending(what, own, consumer)::run)
                  .isInstanceOf(IllegalStateException.class);
              seen.add(describe(message));
            }));
    send(queue, "a", "b");

    eventually(seen, "a", "b");
  }

  @Test
  void aListenerThatClosesItsConsumerFinishesAndIsAcknowledged() throws Exception {
    Gate gate = gate();
    send(queue, "a", "b");
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    consumer.setMessageListener(
        listener(
            message -> {
              consumer.close();
              gate.pass();
            }));
    gate.awaitArrival();
    Background<Boolean> stop = inBackground(connection::stop).blocks();
    gate.open();
    stop.result();
    connection.close();

    assertThat(drain(queue)).containsExactly("b");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"connection", "session"})
  void closingReleasesASenderThatWaitsForRoom(String what) throws Exception {
    Queue small = session.createQueue("small");
    send(small, "fills it");
    Session own = connection.createSession();
    Background<Boolean> sender =
        inBackground(() -> own.createProducer(small).send(own.createTextMessage("more"))).blocks();
    Session sibling = connection.createSession();
    sibling.createProducer(queue).send(sibling.createTextMessage("unaffected"));

    ending(what, own, null).run();

    assertThatThrownBy(sender::result).hasCauseInstanceOf(JMSException.class);
    assertThat(drain(small)).containsExactly("fills it");
    assertThat(drain(queue)).containsExactly("unaffected");
  }

  @Test
  void anInterruptFailsOnlyTheReceiveAndKeepsTheFlag() throws Exception {
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    Background<Boolean> receive =
        new Background<>(
                () -> {
                  assertThatThrownBy(consumer::receive).isInstanceOf(JMSException.class);
                  return Thread.currentThread().isInterrupted();
                })
            .blocks();
    receive.interrupt();
    assertThat(receive.result()).isTrue();

    send(queue, "a");
    assertThat(describe(take(consumer))).isEqualTo("a");
  }

  @Test
  void anInterruptedThreadCanSendCommitBrowseAndReceive() throws Exception {
    Background<Boolean> work =
        new Background<>(
            () -> {
              Thread.currentThread().interrupt();
              Session own = connection.createSession(Session.SESSION_TRANSACTED);
              own.createProducer(queue).send(own.createTextMessage("a"));
              own.commit();
              assertThat(own.createBrowser(queue).getEnumeration().hasMoreElements()).isTrue();
              seen.add(describe(take(own.createConsumer(queue))));
              own.commit();
              own.close();
              return Thread.currentThread().isInterrupted();
            });

    assertThat(work.result()).isTrue();
    assertThat(seen).containsExactly("a");
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void anInterruptedCloseStillWaitsAndCompletes() throws Exception {
    Gate gate = gate();
    connection
        .createSession()
        .createConsumer(queue)
        .setMessageListener(listener(message -> gate.pass()));
    send(queue, "a");
    gate.awaitArrival();
    Background<Boolean> close =
        new Background<>(
                () -> {
                  connection.close();
                  return Thread.currentThread().isInterrupted();
                })
            .blocks();
    close.interrupt();
    close.blocks();
    gate.open();

    assertThat(close.result()).isTrue();
    assertThatThrownBy(connection::createSession).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void theThreadsOfListenersAreGoneWhenCloseReturns() throws Exception {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    Handler noteThread = message -> threads.add(Thread.currentThread());
    connection.createSession().createConsumer(queue).setMessageListener(listener(noteThread));
    Session sending = connection.createSession();
    sending.createProducer(queue).send(sending.createMessage(), onCompletion(noteThread));
    until(() -> assertThat(threads).hasSize(2));

    connection.close();

    assertThat(threads).noneMatch(Thread::isAlive);
  }

  @Test
  void sessionsProducersAndConsumersCostNoThread() throws Exception {
    var threads = ManagementFactory.getThreadMXBean();
    long before = threads.getTotalStartedThreadCount();
    for (int i = 0; i < 200; i++) {
      Session own = connection.createSession();
      own.createProducer(queue).send(own.createTextMessage("a"));
      take(own.createConsumer(queue));
    }

    // The broker may start workers of its own meanwhile, but not one for each session.
    assertThat(threads.getTotalStartedThreadCount() - before).isLessThan(100);
  }
}
