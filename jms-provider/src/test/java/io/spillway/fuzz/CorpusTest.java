package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Gives each fuzz target its corpus, and some seeded mutations of it, without a fuzzer. */
class CorpusTest {
  private static final int MUTATIONS = 150;

  private interface FuzzTarget {
    void run(byte[] input) throws IOException;
  }

  private static final Map<String, FuzzTarget> TARGETS =
      Map.of(
          "Records", RecordsFuzzer::fuzzerTestOneInput,
          "Pages", PagesFuzzer::fuzzerTestOneInput,
          "Messages", MessagesFuzzer::fuzzerTestOneInput,
          "Selectors", SelectorsFuzzer::fuzzerTestOneInput,
          "Urls", UrlsFuzzer::fuzzerTestOneInput,
          "Exports", ExportsFuzzer::fuzzerTestOneInput);

  @TestFactory
  Stream<DynamicTest> everyInputIsAcceptedOrClearlyRefused() {
    return TARGETS.keySet().stream().map(name -> DynamicTest.dynamicTest(name, () -> replay(name)));
  }

  private static void replay(String name) throws IOException {
    File[] corpus = new File("src/test/corpus", name).listFiles();
    assertThat(corpus).isNotEmpty();
    for (File file : corpus) {
      byte[] original = Files.readAllBytes(file.toPath());
      var random = new Random(1);
      for (int i = 0; i <= MUTATIONS; i++) {
        byte[] input = original.clone();
        for (int changes = i == 0 ? 0 : 1 + random.nextInt(3); changes > 0; changes--) {
          input[random.nextInt(input.length)] = (byte) random.nextInt();
        }
        assertThatCode(() -> TARGETS.get(name).run(input))
            .as("%s, mutation %d", file, i)
            .doesNotThrowAnyException();
      }
    }
  }
}
