package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.wire.Protocol;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Seeded mutations of the fuzz corpus, which is all that one client sent in a conversation. */
class GarbledFramesTest extends RemoteFixture {
  private final byte[] conversation =
      Files.readAllBytes(Path.of("../protocols/spillway/src/test/corpus/Frames/conversation"));

  GarbledFramesTest() throws IOException {}

  private static byte[] garble(byte[] original, int seed) {
    var random = new Random(seed);
    byte[] bytes = original.clone();
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(bytes.length);
      bytes[at] = (byte) (random.nextBoolean() ? random.nextInt() : bytes[at] + 1);
    }
    return bytes;
  }

  @Test
  void aListenerLogsNoFailureAndKeepsNothingOfThem() throws Exception {
    start("networkMemory=1MB&maxSessions=50&sendTimeout=30s");
    int afterLogin = Protocol.GREETING_BYTES + RawClient.bytesOf(RawClient.login()).length;
    byte[] frames = Arrays.copyOfRange(conversation, afterLogin, conversation.length);

    for (int seed = 0; seed < Integer.getInteger("seeds", 100); seed++) {
      try (RawClient client = new RawClient(listener.port()).logIn()) {
        client.write(garble(frames, seed));
        client.socket.shutdownOutput();
        client.awaitEnd();
      } catch (SocketException hungUp) {
        assertThat(log()).contains("Closed the connection");
      }
      assertThat(log()).as("seed %d", seed).doesNotContain("ERROR");
    }

    Session session = session();
    String large = "x".repeat(500_000);
    send(session, "after", large);
    assertThat(take(consumer(session, "after"))).isEqualTo(large);
  }
}
