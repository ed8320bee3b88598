package io.spillway.protocol.openwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ShutdownInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the fuzz target its corpus, and some seeded mutations of it, without a fuzzer. */
class CorpusTest {
  @ParameterizedTest
  @ValueSource(strings = {"tight", "loose"})
  void aConversationIsTakenAndItsMutationsAreTakenOrClearlyRefused(String name) throws IOException {
    byte[] original = Files.readAllBytes(Path.of("src/test/corpus/OpenWire", name));
    assertThat(OpenWireFuzzer.decode(original, 5, true))
        .contains(ActiveMQMapMessage.class, ShutdownInfo.class)
        .noneMatch(String.class::isInstance);
    var random = new Random(1);
    for (int i = 0; i < 100; i++) {
      byte[] input = original.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        input[random.nextInt(input.length)] = (byte) random.nextInt();
      }
      assertThatCode(() -> OpenWireFuzzer.fuzzerTestOneInput(input))
          .as("mutation %d", i)
          .doesNotThrowAnyException();
    }
  }
}
