package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server with a heap of 256 MB, and many clients or very large messages. */
class SmallHeapTest extends RemoteFixture {
  private Spillway server(int heapMib) throws IOException {
    return closeLater(
        new Spillway(
            directory,
            List.of("-Xmx" + heapMib + "m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"),
            "",
            "start",
            "--data",
            "data",
            "--port",
            0,
            "--send-timeout",
            "1m"));
  }

  @Test
  @Tag("slow")
  void aThousandConnectionsAreAllServedWhileTrafficFlows() throws Exception {
    serveMany(1000);
  }

  @Test
  @Tag("full-size")
  void soAreFiveThousand() throws Exception {
    serveMany(5000);
  }

  private void serveMany(int count) throws Exception {
    Spillway server = server(256);
    String url = server.url();
    var stop = new AtomicBoolean();
    Session busy = connect(url).createSession();
    Future<Integer> traffic =
        inAnotherThread(
            () -> {
              MessageConsumer consumer = consumer(busy, "traffic");
              int passed = 0;
              for (; !stop.get(); passed++) {
                send(busy, "traffic", "m" + passed);
                assertThat(take(consumer)).isEqualTo("m" + passed);
              }
              return passed;
            });
    List<Session> sessions = new ArrayList<>();
    List<MessageConsumer> consumers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      sessions.add(connect(url).createSession());
      consumers.add(sessions.get(i).createConsumer(busy.createTopic("all")));
    }
    sessions.get(0).createProducer(busy.createTopic("all")).send(busy.createTextMessage("hello"));
    for (int i = 0; i < count; i++) {
      send(sessions.get(i), "answers", take(consumers.get(i)));
    }
    stop.set(true);

    assertThat(drain(consumer(sessions.get(0), "answers"))).hasSize(count);
    assertThat(traffic.get()).isPositive();
    assertThat(server.err()).doesNotContain("WARN", "ERROR");
    System.out.printf("%d connections, beside which %d messages passed%n", count, traffic.get());
  }

  @Test
  @Tag("slow")
  void manyClientsSendAndReceiveTheLargestMessagesAtOnce() throws Exception {
    passLargest(96, 12);
  }

  @Test
  @Tag("full-size")
  void soDoFiftyAtFullSize() throws Exception {
    passLargest(256, 50);
  }

  private void passLargest(int heapMib, int clients) throws Exception {
    Spillway server = server(heapMib);
    byte[] body = new byte[(heapMib << 20) / 8 - 1000];
    new Random(1).nextBytes(body);
    String url = server.url();
    var together = new CyclicBarrier(clients);
    List<Future<Boolean>> outcomes = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      Session session =
          connect(url)
              .createSession(i % 3 == 0 ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
      int mode = i % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      Queue queue = session.createQueue("q" + i % 10);
      outcomes.add(
          inAnotherThread(
              () -> {
                together.await();
                sendBytes(session, queue, body, mode);
                together.await(3, TimeUnit.MINUTES);
                return Arrays.equals(
                    session.createConsumer(queue).receive(120_000).getBody(byte[].class), body);
              }));
    }
    for (Future<Boolean> outcome : outcomes) {
      assertThat(outcome).as(server.err()).succeedsWithin(Duration.ofMinutes(3)).isEqualTo(true);
    }
    assertThat(server.err()).doesNotContain("WARN", "ERROR");
  }

  private static void sendBytes(Session session, Queue queue, byte[] body, int mode)
      throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body);
    session.createProducer(queue).send(message, mode, 4, 0);
    if (session.getTransacted()) {
      session.commit();
    }
  }
}
