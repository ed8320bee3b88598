package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An interrupt fails at most the call that it meets, and its flag is kept. */
class InterruptTest extends BrokerFixture {
  @AfterEach
  void clearTheFlag() {
    Thread.interrupted();
  }

  @Test
  void callsThatNeedNotWaitWorkOnAnInterruptedThread() throws JMSException {
    Thread.currentThread().interrupt();
    broker = new TestBroker(directory, "highWatermark=5&journalFileSize=64KB");
    Session session = transacted();
    send(session(), "q", 0, 5);
    MessageProducer producer = producer(session, "q");
    send(session, producer, 5, 1000);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 1000, 2000);
    session.commit();
    assertThat(browse(session, "q", null)).isEqualTo(range(0, 2000));
    assertThat(take(consumer(session, "q", "n = 1999"), 1)).containsExactly(1999);
    assertThat(take(consumer(session, "q"), 500)).isEqualTo(range(0, 500));
    session.commit();
    broker.restart();
    assertThat(drain("q")).isEqualTo(range(500, 1999));
    assertThat(Thread.interrupted()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"send", "commit", "receive"})
  void anInterruptEndsAWaitAndTheSessionGoesOn(String call) throws Exception {
    start("maxMessages=1&sendTimeout=1h");
    fill("full", 1);
    Session session = call.equals("commit") ? transacted() : session();
    ThrowingCallable waiting =
        switch (call) {
          case "send" -> () -> send(session, "full", 1, 2);
          case "commit" ->
              () -> {
                send(session, "full", 1, 2);
                session.commit();
              };
          default -> () -> consumer(session, "empty").receive();
        };
    Task<Boolean> task =
        inAnotherThread(
            () -> {
              assertThatThrownBy(waiting).isInstanceOf(JMSException.class);
              return Thread.interrupted();
            });
    task.onceWaiting().thread().interrupt();
    assertThat(task.result()).as("the flag").isTrue();
    assertThat(drain(consumer(session, "full"))).containsExactly(0);
  }

  @Test
  void aHailOfInterruptsLosesNothing() throws Exception {
    broker = new TestBroker(directory, "highWatermark=5&journalFileSize=64KB");
    Task<List<Integer>> task =
        inAnotherThread(
            () -> {
              List<Integer> received = new ArrayList<>();
              for (int from = 0; from < 2000; from += 20) {
                Thread.interrupted();
                try (Session session = transacted()) {
                  send(session, "q", from, from + 20);
                  session.commit();
                  assertThat(browse(session, "q", null)).hasSize(20);
                  received.addAll(drain(consumer(session, "q")));
                  session.commit();
                }
              }
              return received;
            });
    eventually()
        .until(
            () -> {
              task.thread().interrupt();
              return task.future().isDone();
            });
    assertThat(task.result()).isEqualTo(range(0, 2000));
    broker.restart();
    assertThat(depth("q")).isZero();
  }
}
