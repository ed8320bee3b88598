package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The server's threads do not grow with its connections, nor with the sends that wait for room. */
@Tag("slow")
@EnabledOnOs(OS.LINUX) // It counts every thread of the process, the JVM's own included.
class ThreadCountTest extends RemoteFixture {
  private static final int CONNECTIONS = 5000;
  private static final int WAITING = 2000;

  @Test
  void thousandsOfConnectionsWaitOnAFullQueueWithFewThreads() throws Exception {
    Spillway server =
        closeLater(
            new Spillway(
                directory,
                List.of("-Xmx256m", "-XX:ActiveProcessorCount=2"),
                "",
                "start",
                "--data",
                "data",
                "--port",
                0,
                "--send-timeout",
                "10m",
                "--set",
                "heartbeatTimeout=10m",
                "--set",
                "destination.full.maxMessages=1"));
    String url = server.url();
    Session session = connect(url).createSession();
    send(session, "full", "first");
    EncodedMessage message = new MessageBuilder(Address.queue("full")).persistent(true).build();

    List<RawClient> clients = new ArrayList<>();
    long mostThreads = 0;
    for (int i = 0; i < CONNECTIONS; i++) {
      RawClient client = closeLater(new RawClient(URI.create(url).getPort())).logIn();
      client.openSession(1);
      clients.add(client);
      if (i < WAITING) {
        client.write(
            new FrameWriter(Op.SEND, 1)
                .request(2)
                .putFlag(false)
                .putLong(0)
                .payload(message.bytes()));
      }
      mostThreads = Math.max(mostThreads, threadsOf(server));
    }
    try (BrokerAdmin admin = closeLater(new SpillwayConnectionFactory(url)).createAdmin()) {
      eventually()
          .until(
              () ->
                  admin
                      .queue(QueueRef.named("full"))
                      .diagnosis()
                      .toString()
                      .replace(",", "")
                      .contains(WAITING + " senders"));
    }
    send(session, "other", "passes");
    assertThat(take(consumer(session, "other"))).isEqualTo("passes");

    MessageConsumer consumer = consumer(session, "full");
    assertThat(take(consumer)).isEqualTo("first");
    for (int i = 0; i < WAITING; i++) {
      assertThat(consumer.receive(PATIENCE_MILLIS)).isNotNull();
      mostThreads = Math.max(mostThreads, threadsOf(server));
    }
    for (RawClient client : clients.subList(0, WAITING)) {
      assertThat(client.read().op()).isEqualTo(Op.REPLY);
    }
    System.out.printf(
        "%d connections, %d waiting, at most %d threads%n", CONNECTIONS, WAITING, mostThreads);
    assertThat(mostThreads).isLessThan(40);
    assertThat(server.err()).doesNotContain("WARN", "ERROR");
  }

  private static long threadsOf(Spillway server) throws IOException {
    try (Stream<Path> threads =
        Files.list(Path.of("/proc", Long.toString(server.process.pid()), "task"))) {
      return threads.count();
    }
  }
}
