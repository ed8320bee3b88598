package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Clients send in every way through a proxy that cuts each link at a random byte, while the server
 * is killed and its standby takes over. One client moves the messages on in transactions.
 */
class ExactlyOnceTest extends RemoteFixture {
  private final Random random = new Random(Long.getLong("seed", 1));
  private final AtomicInteger done = new AtomicInteger();
  private final AtomicInteger rolledBack = new AtomicInteger();
  private CuttingProxy proxy;

  @Test
  @Tag("slow")
  void cutsLoseNothingAndDoubleNothing() throws Exception {
    run(500, 0);
  }

  @Test
  @Tag("slow")
  void norDoKills() throws Exception {
    run(2000, 3);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void norAHundredThousand() throws Exception {
    run(34_000, 20);
  }

  @Test
  @Tag("slow")
  void aKilledServerRepeatsNoAutomaticallyAcknowledgedMessage() throws Exception {
    Spillway server = server();
    proxy = closeLater(new CuttingProxy(server.port()));
    List<String> sent = numbers(0, 3000);
    Session sender = throughProxy(Session.SESSION_TRANSACTED);
    send(sender, "q", sent.toArray(String[]::new));
    sender.commit();
    MessageConsumer consumer = consumer(throughProxy(Session.AUTO_ACKNOWLEDGE), "q");

    List<String> received = new ArrayList<>();
    while (received.size() < sent.size()) {
      received.add(take(consumer));
      if (received.size() % 1000 == 500) {
        server.close();
        server = server();
        proxy.pointAt(server.port());
      }
    }

    assertThat(received).isEqualTo(sent);
    assertThat(consumer.receiveNoWait()).isNull();
  }

  private Spillway server() throws IOException {
    return closeLater(
        Spillway.start(
            directory,
            "start",
            "--data",
            "data",
            "--port",
            0,
            "--wait-for-lock",
            "--journal-file-size",
            "1MB"));
  }

  private void run(int each, int kills) throws Exception {
    Spillway server = server();
    proxy = closeLater(new CuttingProxy(server.port()));
    proxy.cutEachAfter(() -> random.nextInt(random.nextInt(10) == 0 ? 500 : 40_000));
    int total = 3 * each;
    List<Future<?>> clients =
        List.of(
            inAnotherThread(() -> sendEach(each)),
            inAnotherThread(() -> sendAsynchronously(each)),
            inAnotherThread(() -> commitEach(each)),
            inAnotherThread(() -> moveAll(total)));
    for (int kill = 1; kill <= kills; kill++) {
      Spillway standby = server();
      int due = kill * total / (kills + 1);
      eventually()
          .atMost(Duration.ofMinutes(5))
          .until(() -> done.get() >= due && standby.out().contains("Standing by"));
      server.close();
      server = standby;
      proxy.pointAt(server.port());
    }
    for (Future<?> client : clients) {
      client.get();
    }

    Session session = connect(server.url()).createSession();
    Map<Character, List<String>> byWay =
        drain(consumer(session, "out")).stream()
            .collect(
                Collectors.groupingBy(
                    text -> text.charAt(0),
                    Collectors.mapping(text -> text.substring(1), Collectors.toList())));
    List<String> expected = numbers(0, each);
    assertThat(byWay).isEqualTo(Map.of('s', expected, 'a', expected, 'c', expected));
    assertThat(drain(consumer(session, "in"))).isEmpty();
    assertThat(drain(consumer(session, "DLQ"))).isEmpty();
    assertThat(proxy.cuts()).isGreaterThan(each / 100);
    System.out.printf(
        "%d sends and commits, %d cuts, %d kills, %d rollbacks%n",
        done.get(), proxy.cuts(), kills, rolledBack.get());
  }

  private Session throughProxy(int mode) throws JMSException {
    return connect(proxy.failoverUrl("failoverTimeout=3m")).createSession(mode);
  }

  private Void sendEach(int count) throws JMSException {
    Session session = throughProxy(Session.AUTO_ACKNOWLEDGE);
    for (int i = 0; i < count; i++) {
      send(session, "in", "s" + i);
      done.incrementAndGet();
    }
    return null;
  }

  private Void sendAsynchronously(int count) throws Exception {
    Session session = throughProxy(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("in"));
    List<Exception> failures = new CopyOnWriteArrayList<>();
    var window = new Semaphore(3);
    var listener =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            done.incrementAndGet();
            window.release();
          }

          @Override
          public void onException(Message message, Exception exception) {
            failures.add(exception);
            window.release();
          }
        };
    for (int i = 0; i < count; i++) {
      window.acquire();
      producer.send(session.createTextMessage("a" + i), listener);
    }
    window.acquire(3);
    assertThat(failures).isEmpty();
    return null;
  }

  private Void commitEach(int count) throws JMSException {
    Session session = throughProxy(Session.SESSION_TRANSACTED);
    for (int i = 0; i < count; ) {
      send(session, "in", "c" + i);
      if (commit(session)) {
        done.incrementAndGet();
        i++;
      }
    }
    return null;
  }

  private Void moveAll(int count) throws JMSException {
    Session session = throughProxy(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "in");
    for (int moved = 0; moved < count; ) {
      int batch = Math.min(5, count - moved);
      for (int i = 0; i < batch; i++) {
        send(session, "out", take(consumer));
      }
      moved += commit(session) ? batch : 0;
    }
    return null;
  }

  private boolean commit(Session session) throws JMSException {
    try {
      session.commit();
      return true;
    } catch (TransactionRolledBackException e) {
      rolledBack.incrementAndGet();
      return false;
    }
  }

  @Test
  void cutsNeitherLoseNorRepeatANonPersistentStreamOrAutomaticAcknowledgements() throws Exception {
    start("");
    proxy = closeLater(new CuttingProxy(listener.port()));
    proxy.cutEachAfter(() -> 1000 + random.nextInt(100_000));
    Session session = throughProxy(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (String text : numbers(0, 10_000)) {
      producer.send(session.createTextMessage(text));
    }

    MessageConsumer consumer = consumer(throughProxy(Session.AUTO_ACKNOWLEDGE), "q");
    for (String expected : numbers(0, 10_000)) {
      assertThat(take(consumer)).isEqualTo(expected);
    }
    assertThat(proxy.cuts()).isGreaterThan(10);
  }
}
