package io.spillway.server;

import static io.spillway.server.Generated.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
