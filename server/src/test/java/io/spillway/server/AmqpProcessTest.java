package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.RawAmqpClient.Received;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server in a process of its own, which has a small heap and is killed. */
@Tag("slow")
class AmqpProcessTest extends AmqpFixture {
  private static final int KILLS = Integer.getInteger("amqp.kills", 2);
  private static final int BATCH = 5;

  private final Set<String> confirmed = ConcurrentHashMap.newKeySet();
  private final AtomicInteger numbers = new AtomicInteger();

  private Spillway server() throws IOException {
    List<String> jvm =
        List.of(
            "-Xmx48m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError");
    return closeLater(
        new Spillway(
            directory,
            jvm,
            "",
            "start",
            "--data",
            "data",
            "--port",
            0,
            "--journal-file-size",
            "1MB"));
  }

  @Test
  void whatWasConfirmedSurvivesKillsAndATransactionIsWholeOrAbsent() throws Exception {
    for (int kill = 0; kill < KILLS; kill++) {
      Spillway server = server();
      List<Future<JMSException>> senders = new ArrayList<>();
      List<AtomicInteger> progress = new ArrayList<>();
      for (int mode : List.of(Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED)) {
        Session session = qpidAt(server.port(), "", null).createSession(mode);
        var done = new AtomicInteger();
        progress.add(done);
        senders.add(inAnotherThread(() -> sendUntilLost(session, done)));
      }
      eventually().until(() -> progress.stream().allMatch(done -> done.get() > 50));
      server.close();
      for (Future<JMSException> sender : senders) {
        assertThat(sender.get()).isNotNull();
      }
    }

    List<String> stored = drain(consumer(connect(server().url()).createSession(), "q"));
    assertThat(stored).doesNotHaveDuplicates().containsAll(confirmed);
    Map<String, Long> batchSizes =
        stored.stream()
            .filter(text -> text.contains("."))
            .collect(
                Collectors.groupingBy(
                    text -> text.substring(0, text.indexOf('.')), Collectors.counting()));
    assertThat(batchSizes.values()).containsOnly((long) BATCH);
  }

  private JMSException sendUntilLost(Session session, AtomicInteger done) {
    try {
      MessageProducer producer = session.createProducer(session.createQueue("q"));
      for (; ; done.incrementAndGet()) {
        String name = "" + numbers.incrementAndGet();
        List<String> texts =
            session.getTransacted()
                ? IntStream.range(0, BATCH).mapToObj(i -> name + "." + i).toList()
                : List.of(name);
        for (String text : texts) {
          producer.send(session.createTextMessage(text));
        }
        if (session.getTransacted()) {
          session.commit();
        }
        confirmed.addAll(texts);
      }
    } catch (JMSException e) {
      return e;
    }
  }

  @Test
  void aBodyLargerThanTheHeapPassesAndAMapThatLargeIsRefused() throws Exception {
    int port = server().port();
    RawAmqpClient client = closeLater(new RawAmqpClient(port)).open().begin(100);
    client.sender(0, "q");
    byte[] map = RawAmqpClient.encode(new AmqpValue<>(Map.of("k", new Binary(new byte[60 << 20]))));
    var refusal = (Rejected) client.deliver(client.delivery(0), map, 100_000);
    assertThat(refusal.getError().getCondition()).isEqualTo(AmqpError.RESOURCE_LIMIT_EXCEEDED);

    byte[] sent = RawAmqpClient.encode(new Data(Generated.bytes(60 << 20)));
    assertThat(client.deliver(client.delivery(0), sent, 100_000)).isEqualTo(Accepted.getInstance());
    client.receiver(1, "q", 1);
    Received received = client.receive();
    assertThat(Arrays.mismatch(received.afterHeader(), sent)).isEqualTo(-1);
    client.decide(received, Released.getInstance(), true);

    Session own = connect("tcp://127.0.0.1:" + port).createSession();
    assertThat(Generated.check(next(consumer(own, "q")))).isEqualTo(60 << 20);
  }
}
