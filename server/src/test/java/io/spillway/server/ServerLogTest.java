package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a server's process writes from its start to its end. */
@Tag("slow")
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It stops a server with SIGTERM.")
class ServerLogTest {
  @TempDir Path directory;

  private static List<JsonNode> events(Spillway server) throws Exception {
    assertThat(server.out()).isEmpty();
    List<JsonNode> events = new ArrayList<>();
    for (String line : server.err().lines().toList()) {
      events.add(new ObjectMapper().readTree(line));
    }
    return events;
  }

  @Test
  void theLogBeginsWithTheVersionAndEndsWithTheStop() throws Exception {
    try (Spillway server = Spillway.start(directory, "start", "--port", 0)) {
      server.port();
      server.process.destroy();
      List<String> lines = server.exits(143).err().lines().toList();

      assertThat(lines).allMatch(line -> line.matches("\\d{4}-\\S+ INFO \\w+ - .*"));
      assertThat(lines.get(0))
          .contains("is starting as process " + server.process.pid(), "Java " + Runtime.version());
      assertThat(String.join("\n", lines)).matches("(?s).*is stopping.*has stopped, after \\d+ ms");
    }
  }

  @Test
  void inJsonEveryLineOfBothStreamsIsAnEvent() throws Exception {
    Path file = Files.writeString(directory.resolve("a.properties"), "logFormat = JSON\nport = 0");
    Path other = Files.writeString(directory.resolve("b.properties"), "dataDir = a \"quoted\" dir");
    try (Spillway server = Spillway.start(directory, "start", file, "--config", other)) {
      RemoteFixture.eventually().until(() -> server.err().contains("is ready at"));
      try (Spillway second =
          Spillway.start(directory, "start", file, "--config", other, "--log-level", "error")) {
        assertThat(events(second.exits(1)))
            .singleElement()
            .returns("ERROR", event -> event.get("level").asText())
            .matches(event -> event.get("message").asText().contains("a \"quoted\" dir"));
      }
      server.process.destroy();

      assertThat(events(server.exits(143)))
          .allMatch(event -> event.has("time") && event.has("logger") && event.has("thread"))
          .map(event -> event.get("message").asText())
          .anyMatch(message -> message.startsWith("Spillway is ready at tcp://127.0.0.1:"))
          .anyMatch(message -> message.startsWith("Spillway has stopped"));
    }
  }
}
