package io.spillway.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompareTest {
  private static final String FIGURE = "[\\d,.]+ \\| ";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sync-2",
        "sync-1 --rounds=0",
        "sync-1 --count=0s",
        "latency --providers=spillway",
        "tcp-sync-1 --server=missing.jar",
        "tcp-sync-1 --providers=rabbitmq --rabbitmq=missing"
      })
  void wrongOptionsAreRefusedBeforeAnythingRuns(String arguments) {
    assertThat(compare(arguments)).isEqualTo(2);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void latencyBringsTheWorkloadThatSetsItsRate() {
    var options = new Options();
    options.names.add("latency");

    assertThat(options.workloads()).extracting(Workload::name).containsExactly("sync-1", "latency");
  }

  @Test
  void aJvmThatFailsIsReportedAndFailsTheRun() throws IOException {
    assertThat(compare("start-up --providers=spillway --rounds=1 --jvm=-Xmx1k")).isOne();
    assertThat(table())
        .anyMatch(line -> line.startsWith("- `start-up`, spillway: The process failed"));
  }

  /** The server is there under {@code mvn verify}, which packages it before this module's tests. */
  @Test
  @Tag("slow")
  @Timeout(600)
  void everyProviderIsMeasuredEmbeddedAndOverTcp() throws IOException {
    assertThat(
            compare(
                "backlog tcp-tx-100 --providers=spillway,classic,artemis-nio,disk --rounds=1"
                    + " --backlog=2500 --warm-up=3s --count=1s --jvm=-XX:TieredStopAtLevel=1"
                    + " --server=../server/target/spillway.jar"))
        .isZero();

    assertThat(table())
        .anyMatch(line -> line.matches("\\| `backlog` \\| restart, ms \\| (" + FIGURE + "){3}.*"))
        .anyMatch(
            line -> line.matches("\\| `tcp-tx-100` \\| messages/s \\| (" + FIGURE + "){4}.*"));
    assertThat(folder.resolve("out/results.svg")).content().contains("tcp-tx-100");
    assertThat(folder.resolve("data")).isDirectoryNotContaining(Files::isDirectory);
  }

  private int compare(String arguments) {
    List<String> all = new ArrayList<>(List.of(arguments.split(" ")));
    all.addAll(List.of("--data=" + folder.resolve("data"), "--out=" + folder.resolve("out")));
    return Compare.run(all.toArray(String[]::new));
  }

  private List<String> table() throws IOException {
    return Files.readAllLines(folder.resolve("out/results.md"));
  }
}
