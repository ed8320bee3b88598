package io.spillway.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionTimeoutException;

/** A JVM that a test has started, with its output in a file. */
final class Child implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience.seconds", 180));

  private final Process process;
  private final Path log;

  /** Starts a JVM in the log's folder. */
  Child(Path log, List<String> arguments) throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>();
    command.add(tool("java"));
    command.addAll(List.of("-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // Open Liberty and WildFly's tool read these from nowhere else.
    builder.environment().put("WLP_USER_DIR", log.getParent().toString());
    builder.environment().put("JBOSS_HOME", WildFly.HOME.toString());
    process = builder.start();
  }

  long pid() {
    return process.pid();
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Waits for a text, and fails at once if the JVM ends or prints the other one first. */
  void awaitOutput(String text, String failure) throws IOException {
    try {
      await()
          .atMost(PATIENCE)
          .until(() -> !process.isAlive() || output().contains(text) || output().contains(failure));
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(missing(text) + "\n" + threadDump(), e);
    }
    if (!output().contains(text)) {
      throw new AssertionError(missing(text));
    }
  }

  /** The first line is all that Maven's summary shows, and the log may be gone by then. */
  private String missing(String text) throws IOException {
    List<String> lines = output().lines().toList();
    List<String> errors = lines.stream().filter(line -> line.contains("ERROR")).limit(3).toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - 2), lines.size());
    return "No '%s' in %s. First errors: %s. Last lines: %s".formatted(text, log, errors, last);
  }

  private String threadDump() throws IOException {
    Process jstack = new ProcessBuilder(tool("jstack"), Long.toString(pid())).start();
    return new String(jstack.getInputStream().readAllBytes(), UTF_8);
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  void awaitOutput(String text) throws IOException {
    awaitOutput(text, text);
  }

  void awaitEnd() {
    await().alias("the end of " + log).atMost(PATIENCE).until(() -> !process.isAlive());
  }

  void awaitSuccess() throws IOException {
    awaitEnd();
    assertThat(process.exitValue()).as(output()).isZero();
  }

  /** Ends it with SIGKILL. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Asks it to stop, and fails if it does not. */
  @Override
  public void close() {
    process.destroy();
    try {
      awaitEnd();
    } finally {
      kill();
    }
  }
}
