package io.spillway.protocol.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.BodyType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the fuzz target its corpus, and some seeded mutations of it, without a fuzzer. */
class CorpusTest {
  @ParameterizedTest
  @ValueSource(strings = {"conversation", "message"})
  void mutationsAreTakenOrClearlyRefused(String name) throws IOException {
    byte[] original = Files.readAllBytes(Path.of("src/test/corpus/Amqp", name));
    if (name.equals("conversation")) {
      assertThat(AmqpFuzzer.decode(original, 5, true))
          .contains(Transfer.class)
          .endsWith(Close.class);
    } else {
      assertThat(Messages.stored(original).bodyType()).isEqualTo(BodyType.MAP);
    }
    var random = new Random(1);
    for (int i = 0; i < Integer.getInteger("mutations", 300); i++) {
      byte[] input = original.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        input[random.nextInt(input.length)] = (byte) random.nextInt();
      }
      org.assertj.core.api.Assertions.assertThatCode(() -> AmqpFuzzer.fuzzerTestOneInput(input))
          .as("mutation %d", i)
          .doesNotThrowAnyException();
    }
  }
}
