package io.spillway.server;

import static io.spillway.server.Generated.MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bodies that are larger than the heap of every JVM that they pass through. */
@Tag("slow")
class BeyondTheHeapTest {
  private static final List<String> SMALL_HEAP =
      List.of(
          "-Xmx48m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");

  @TempDir Path scratch;

  private Spillway spillway(Object... arguments) throws IOException {
    return new Spillway(scratch, SMALL_HEAP, "", arguments);
  }

  @Test
  void embedded() throws Exception {
    ClientProcess.run(
        BeyondTheHeapClient.class, scratch, 0, "vm://large?dataDir=" + scratch.resolve("data"));
  }

  @Test
  void aMessageTooLargeForAnOlderOrOpenWireClientBlocksNoOther() throws Exception {
    try (Spillway server =
            spillway(
                "start",
                "--data",
                scratch.resolve("data"),
                "--port",
                0,
                "--set",
                "destination.once.maxDeliveries=1");
        var factory = new SpillwayConnectionFactory(server.url());
        Connection current = factory.createConnection();
        Connection classic = new ActiveMQConnectionFactory(server.url()).createConnection();
        var older = new RawClient(server.port())) {
      current.start();
      classic.start();
      Session session = current.createSession();
      for (String queue : List.of("q", "once")) {
        Generated.send(session, queue, new Generated(7 * MB));
        RemoteFixture.send(session, queue, "next");
      }

      StreamingTest.consumerThatKnowsNoPointers(older);
      assertThat(StreamingTest.fetch(older).readMessage().textBody()).isEqualTo("next");
      Message next = RemoteFixture.consumer(classic.createSession(), "once").receive(60_000);
      assertThat(next.getBody(String.class)).isEqualTo("next");

      Message letter = RemoteFixture.consumer(session, "DLQ").receive(60_000);
      assertThat(letter.getStringProperty("JMS_Spillway_OriginalQueue")).isEqualTo("once");
      assertThat(letter.getStringProperty("JMS_Spillway_DeadLetterReason"))
          .contains("takes a message only whole");
      assertThat(Generated.check(letter)).isEqualTo(7 * MB);
    }
  }

  @Test
  void overTcpAndFromTheCommandLine() throws Exception {
    try (Spillway server = spillway("start", "--data", scratch.resolve("data"), "--port", 0)) {
      ClientProcess.run(BeyondTheHeapClient.class, scratch, 0, server.url());

      Path file = scratch.resolve("scan.bin");
      Files.copy(new Generated(60 * MB), file);
      try (Spillway send = spillway("send", "files", "--file", file, "--url", server.url())) {
        send.exits(0);
      }
      try (Spillway receive =
          spillway("receive", "files", "--raw", "--count", 1, "--url", server.url())) {
        assertThat(Files.mismatch(receive.exits(0).outFile(), file)).isEqualTo(-1);
      }
    }
  }
}
