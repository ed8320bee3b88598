package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.BranchId;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * ActiveMQ Classic's failover clients send in every way through a proxy that cuts each link at a
 * random byte, while the server is killed. One moves the messages on in transactions.
 */
class OpenWireExactlyOnceTest extends OpenWireFixture {
  private static final int CALLBACKS_UNDER_WAY = 10;

  private final Random random = new Random(Long.getLong("seed", 1));
  private final AtomicInteger done = new AtomicInteger();
  private final AtomicInteger moves = new AtomicInteger();
  private final Set<String> confirmed = ConcurrentHashMap.newKeySet();

  /** The client calls a commit whose answer was lost rolled back, though it may not be. */
  private final Set<String> inDoubt = ConcurrentHashMap.newKeySet();

  private volatile boolean stopping;
  private CuttingProxy proxy;

  @Test
  @Tag("slow")
  void cutsAndAKillLoseNothingAndDoubleNothing() throws Exception {
    run(1500, 1);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void norAHundredThousand() throws Exception {
    run(100_000, 50);
    assertThat(proxy.cuts()).isGreaterThanOrEqualTo(200);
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

  private void run(int count, int kills) throws Exception {
    Spillway server = server();
    proxy = closeLater(new CuttingProxy(server.port()));
    proxy.cutEachAfter(() -> 1000 + random.nextInt(100_000));
    List<Future<?>> senders =
        List.of(
            inAnotherThread(this::sendEach),
            inAnotherThread(this::sendWithCallbacks),
            inAnotherThread(this::commitEach),
            inAnotherThread(this::commitInTwoPhases));
    Future<?> mover = inAnotherThread(this::moveAll);
    for (int kill = 1; kill <= kills; kill++) {
      awaitDone(kill * count / (kills + 1));
      server.close();
      server = server();
      proxy.pointAt(server.port());
    }
    awaitDone(count);
    stopping = true;
    for (Future<?> sender : senders) {
      sender.get();
    }

    mover.get();
    proxy.cutEachAfter(() -> Long.MAX_VALUE);
    server.close(); // No link then holds a message.
    audit(connect(server().url()).createSession(), kills);
  }

  private void awaitDone(int count) {
    eventually().atMost(Duration.ofMinutes(5)).until(() -> done.get() >= count);
  }

  private void audit(Session session, int kills) throws JMSException {
    List<String> moved = drain(consumer(session, "out"));
    List<String> rejected = drain(consumer(session, "DLQ"));
    List<String> all = new ArrayList<>(drain(consumer(session, "in")));
    all.addAll(moved);
    all.addAll(rejected);
    Map<Character, Long> byWay =
        confirmed.stream()
            .collect(Collectors.groupingBy(text -> text.charAt(0), Collectors.counting()));
    System.out.printf(
        "%d sends and commits %s, %d in doubt, %d cuts, %d kills, %d moved in %d commits, %d dead letters%n",
        done.get(),
        byWay,
        inDoubt.size(),
        proxy.cuts(),
        kills,
        moved.size(),
        moves.get(),
        rejected.size());
    Set<String> found = new HashSet<>();
    assertThat(all.stream().filter(text -> !found.add(text)).toList()).as("doubled").isEmpty();
    assertThat(confirmed.stream().filter(text -> !found.remove(text)).toList())
        .as("lost")
        .isEmpty();
    assertThat(found).as("never confirmed").isSubsetOf(inDoubt);
    assertThat(byWay).containsOnlyKeys('s', 'a', 'c', 'x');
    assertThat(moved).isNotEmpty();
    assertThat(proxy.cuts()).isPositive();
  }

  private String url(String options) {
    return "failover:(" + proxy.url() + ")?maxReconnectDelay=50" + options;
  }

  private Session throughProxy(String options, int mode) throws JMSException {
    return classicAt(url("&jms.closeTimeout=100" + options), null, null)
        .createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  private void confirm(String text) {
    confirmed.add(text);
    done.incrementAndGet();
  }

  private Void sendEach() throws JMSException {
    Session session = throughProxy("", Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("in"));
    for (int i = 0; !stopping; i++) {
      producer.send(session.createTextMessage("s" + i));
      confirm("s" + i);
    }
    return null;
  }

  private Void sendWithCallbacks() throws Exception {
    Session session =
        throughProxy("&trackMessages=true&maxCacheSize=4096", Session.AUTO_ACKNOWLEDGE);
    var producer = (ActiveMQMessageProducer) session.createProducer(session.createQueue("in"));
    List<JMSException> refusals = new CopyOnWriteArrayList<>();
    var window = new Semaphore(CALLBACKS_UNDER_WAY);
    for (int i = 0; !stopping; i++) {
      String text = "a" + i;
      window.acquire();
      producer.send(
          session.createTextMessage(text),
          new AsyncCallback() {
            @Override
            public void onSuccess() {
              confirm(text);
              window.release();
            }

            @Override
            public void onException(JMSException exception) {
              refusals.add(exception);
              window.release();
            }
          });
    }
    window.acquire(CALLBACKS_UNDER_WAY);
    assertThat(refusals).isEmpty();
    return null;
  }

  private Void commitEach() throws JMSException {
    Session session = throughProxy("", Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("in"));
    for (int i = 0; !stopping; i++) {
      producer.send(session.createTextMessage("c" + i));
      try {
        session.commit();
        confirm("c" + i);

      } catch (TransactionRolledBackException e) {
        assertThat(e).hasMessageContaining("in doubt");
        inDoubt.add("c" + i);
      }
    }
    return null;
  }

  private Void commitInTwoPhases() throws Exception {

    try (XAConnection connection = xaFactory(url("")).createXAConnection()) {
      XASession session = connection.createXASession();
      MessageProducer producer = session.createProducer(session.createQueue("in"));
      XAResource xa = session.getXAResource();
      for (int i = 0; !stopping; i++) {
        Xid xid =
            new BranchId(1, Integer.toString(i).getBytes(StandardCharsets.US_ASCII), new byte[0]);
        try {
          xa.start(xid, XAResource.TMNOFLAGS);
          producer.send(session.createTextMessage("x" + i));
          xa.end(xid, XAResource.TMSUCCESS);
          assertThat(xa.prepare(xid)).isEqualTo(XAResource.XA_OK);
        } catch (XAException e) {
          rollBack(xa, xid);
          continue;
        }
        xa.commit(xid, false);
        confirm("x" + i);
      }
    }
    return null;
  }

  private static void rollBack(XAResource xa, Xid xid) {
    try {
      xa.rollback(xid);
    } catch (XAException e) {
      assertThat(e.errorCode).isEqualTo(XAException.XAER_NOTA);
    }
  }

  private Void moveAll() throws JMSException {
    Session session = throughProxy("&jms.prefetchPolicy.all=20", Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "in");
    MessageProducer producer = session.createProducer(session.createQueue("out"));
    while (!stopping) {
      try {
        for (int i = 0; i < 10 && consumer.receive(10) instanceof TextMessage message; i++) {
          producer.send(session.createTextMessage(message.getText()));
        }
        session.commit();
        moves.incrementAndGet();
      } catch (TransactionRolledBackException | jakarta.jms.IllegalStateException e) {
        session.rollback();
      }
    }
    return null;
  }
}
