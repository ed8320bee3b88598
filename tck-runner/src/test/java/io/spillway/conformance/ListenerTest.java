package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest extends Conformance {
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @Override
  Map<String, String> settings() {
    return Map.of("maxDeliveries", "3");
  }

  private MessageListener recording() {
    return listener(message -> seen.add(describe(message)));
  }

  private MessageListener throwingOn(String... descriptions) {
    return message -> {
      recording().onMessage(message);
      if (List.of(descriptions).contains(seen.get(seen.size() - 1))) {
        throw new ArithmeticException("thrown on purpose");
      }
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
  void aMessageWhoseListenerThrowsComesAgainAtOnce(int mode) throws Exception {
    send(queue, "a", "b");
    connection.createSession(mode).createConsumer(queue).setMessageListener(throwingOn("a"));

    eventually(seen, "a", "a#2", "b");
    connection.close();
    assertThat(drain(queue)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void inOtherModesTheNextMessageFollowsAThrow(int mode) throws Exception {
    send(queue, "a", "b");
    connection.createSession(mode).createConsumer(queue).setMessageListener(throwingOn("a"));

    eventually(seen, "a", "b");
    connection.close();
    assertThat(drain(queue)).containsExactly("a#2", "b#2");
  }

  @Test
  void aMessageThatAlwaysFailsEndsOnTheDeadLetterQueue() throws Exception {
    send(queue, "a", "b");
    connection
        .createSession()
        .createConsumer(queue)
        .setMessageListener(throwingOn("a", "a#2", "a#3"));

    eventually(seen, "a", "a#2", "a#3", "b");
    Message dead = take(session.createConsumer(session.createQueue("DLQ")));
    assertThat(dead.getBody(String.class)).isEqualTo("a");
  }

  @Test
  void deliveryGoesOnAfterAListenerThrowsAnErrorOrInterruptsItself() throws Exception {
    send(queue, "a", "b");
    connection
        .createSession()
        .createConsumer(queue)
        .setMessageListener(
            message -> {
              listener(m -> assertThat(Thread.currentThread().isInterrupted()).isFalse())
                  .onMessage(message);
              recording().onMessage(message);
              Thread.currentThread().interrupt();
              if (seen.size() == 1) {
                throw new LinkageError("thrown on purpose");
              }
            });
    eventually(seen, "a", "a#2", "b");
    send(queue, "c");

    eventually(seen, "a", "a#2", "b", "c");
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE})
  void recoverInsideAListenerBringsItsMessageAgain(int mode) throws Exception {
    send(queue, "a", "b");
    Session own = connection.createSession(mode);
    own.createConsumer(queue)
        .setMessageListener(
            listener(
                message -> {
                  seen.add(describe(message));
                  if (seen.size() == 1) {
                    own.recover();
                  }
                }));

    eventually(seen, "a", "a#2", "b");
  }

  @Test
  void aSessionsListenersRunOneAtATimeAndByTurns() throws Exception {
    connection.stop();
    Session own = connection.createSession();
    AtomicInteger running = new AtomicInteger();
    for (String name : List.of("x", "y", "z")) {
      Queue source = session.createQueue(name);
      send(source, name + 1, name + 2);
      own.createConsumer(source)
          .setMessageListener(
              listener(
                  message -> {
                    assertThat(running.incrementAndGet()).isOne();
                    seen.add(describe(message));
                    running.decrementAndGet();
                  }));
    }
    Gate gate = gate();
    Queue slow = session.createQueue("slow");
    own.createConsumer(slow).setMessageListener(listener(message -> gate.pass()));
    throughout(() -> assertThat(seen).isEmpty());
    connection.start();
    until(() -> assertThat(seen).hasSize(6));
    // Over a socket, a consumer whose message is still on its way misses its turn.
    if (System.getProperty("tck.transport", "vm").equals("vm")) {
      assertThat(seen.subList(0, 3)).containsExactlyInAnyOrder("x1", "y1", "z1");
    }

    send(slow, "hold");
    gate.awaitArrival();
    send(session.createQueue("x"), "x3");
    throughout(() -> assertThat(seen).hasSize(6));
    gate.open();
    until(() -> assertThat(seen).endsWith("x3"));
  }

  @Test
  void aBusySessionDoesNotKeepMessagesFromOtherSessions() throws Exception {
    Gate gate = gate();
    Queue slow = session.createQueue("slow");
    Session busy = connection.createSession();
    busy.createConsumer(queue).setMessageListener(listener(message -> seen.add("busy")));
    busy.createConsumer(slow).setMessageListener(listener(message -> gate.pass()));
    throughout(() -> assertThat(seen).isEmpty());
    connection.createSession().createConsumer(queue).setMessageListener(recording());
    send(slow, "hold");
    gate.awaitArrival();
    send(queue, "a");

    eventually(seen, "a");
  }

  @Test
  void aStoppedConnectionDoesNotKeepMessagesFromOthers() throws Exception {
    connection.createSession().createConsumer(queue).setMessageListener(recording());
    MessageConsumer receiver = connection.createSession().createConsumer(queue);
    new Background<>(receiver::receive).blocks();
    Connection other = connect();
    other.start();
    MessageConsumer working = other.createSession().createConsumer(queue);
    Background<Message> receive = new Background<>(() -> take(working)).blocks();
    connection.stop();
    send(queue, "a");

    assertThat(describe(receive.result())).isEqualTo("a");
  }

  @Test
  void aConsumerReceivesOnlyOnceItsListenerIsRemoved() throws Exception {
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    consumer.setMessageListener(recording());
    assertThatThrownBy(consumer::receiveNoWait).isInstanceOf(IllegalStateException.class);
    consumer.setMessageListener(null);
    send(queue, "a");
    assertThat(describe(take(consumer))).isEqualTo("a");

    consumer.setMessageListener(recording());
    send(queue, "b");
    eventually(seen, "b");
  }

  @Test
  void aListenerRunsWithTheClassLoaderOfTheCodeThatSetIt() throws Exception {
    ClassLoader loader = new ClassLoader() {};
    CompletableFuture<ClassLoader> observed = new CompletableFuture<>();
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    inBackground(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              consumer.setMessageListener(
                  message -> observed.complete(Thread.currentThread().getContextClassLoader()));
            })
        .result();
    send(queue, "a");

    assertThat(observed).succeedsWithin(Duration.ofMillis(PATIENCE_MILLIS)).isSameAs(loader);
  }

  @Test
  void competingListenersGetEachMessageOnce() throws Exception {
    var got = new ConcurrentLinkedQueue<String>();
    for (int i = 0; i < 4; i++) {
      MessageConsumer consumer = connection.createSession().createConsumer(queue);
      consumer.setMessageListener(listener(message -> got.add(describe(message))));
    }
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int i = 0; i < 20_000; i++) {
      producer.send(session.createTextMessage("m" + i));
      if (i % 1000 == 0) {
        connection.stop();
        connection.start();
      }
    }

    until(() -> assertThat(got.size()).isEqualTo(20_000));
    assertThat(new HashSet<>(got)).hasSize(20_000).noneMatch(text -> text.contains("#"));
  }
}
