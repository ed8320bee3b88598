package io.spillway.protocol.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.wire.Op;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameDecoderTest {
  @Test
  void itGivesTheSameFramesHoweverTheyAreSplit() throws IOException {
    byte[] conversation = Files.readAllBytes(Path.of("src/test/corpus/Frames/conversation"));
    assertThat(FramesFuzzer.decode(conversation, 1, true).toString())
        .contains(Op.LOGIN.name(), Op.SEND.name(), Op.XA_PREPARE.name());
    for (int seed = 0; seed < 500; seed++) {
      var random = new Random(seed);
      byte[] garbled = conversation.clone();
      random
          .ints(1 + random.nextInt(3), 0, garbled.length)
          .forEach(at -> garbled[at] += (byte) (random.nextBoolean() ? random.nextInt() : 1));
      FramesFuzzer.fuzzerTestOneInput(garbled);
    }
  }
}
