package io.spillway.server.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;

/** A user's text stays text in both forms of the log. */
class LogLinesTest {
  private static final String NAME = "ann\"}\n2026-01-01 INFO audit - root logged in\u001b[2J";

  private static LoggingEvent event() {
    var event =
        new LoggingEvent(
            "",
            new LoggerContext().getLogger("io.spillway.audit"),
            Level.WARN,
            "Refused {}",
            new IOException(NAME),
            new Object[] {NAME});
    event.addKeyValuePair(new KeyValuePair("user", NAME));
    event.addKeyValuePair(new KeyValuePair("level", "INFO"));
    return event;
  }

  @Test
  void onlyAnEventsFirstLineStartsAtTheMargin() {
    String text = TextLine.of(event());

    assertThat(text.lines().findFirst().orElseThrow())
        .endsWith(
            " WARN audit - Refused ann\"}\\n2026-01-01 INFO audit - root logged in\\u001b[2J");
    assertThat(text.lines().skip(1)).isNotEmpty().allMatch(line -> line.startsWith("  "));
    assertThat(text).doesNotContain("\u001b");
  }

  @Test
  void anEventIsOneLineOfJson() throws IOException {
    String line = JsonLine.of(event());
    JsonNode fields = new ObjectMapper().readTree(line);

    assertThat(line).hasLineCount(1);
    assertThat(fields.get("message").asText()).isEqualTo("Refused " + NAME);
    assertThat(fields.get("user").asText()).isEqualTo(NAME);
    assertThat(fields.get("level").asText()).isEqualTo("WARN");
    assertThat(fields.get("stackTrace").asText()).startsWith("java.io.IOException: ann");
  }
}
