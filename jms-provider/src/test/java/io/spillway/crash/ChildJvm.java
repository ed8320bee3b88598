package io.spillway.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** A real process that runs one lambda. It never outlives the test that started it. */
final class ChildJvm implements AutoCloseable {
  private static final String READY = "ready to be killed";
  private static final int KILLED = 128 + 9;
  private static final int LINES_IN_A_FAILURE = 60;
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Process process;
  private final Path output;

  /** What the child does. It may capture serializable values, and so no field of the test. */
  interface Program extends Serializable {
    void run() throws Exception;
  }

  private ChildJvm(Process process, Path output) {
    this.process = process;
    this.output = output;
  }

  /** Starts a child that is tuned for a short life, and keeps its output in a folder. */
  static ChildJvm start(Path folder, Program program) throws IOException {
    return start(
        folder, List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), program);
  }

  static ChildJvm start(Path folder, List<String> options, Program program) throws IOException {
    Path code = Files.createTempFile(folder, "child", ".program");
    try (var out = new ObjectOutputStream(Files.newOutputStream(code))) {
      out.writeObject(program);
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(
        List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-XX:MarkSweepDeadRatio=0", // Or a full collection may leave garbage that looks live.
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            System.getProperty("java.class.path"),
            ChildJvm.class.getName(),
            code.toString()));
    Path output = Files.createTempFile(folder, "child", ".out");
    var builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    return new ChildJvm(builder.redirectOutput(output.toFile()).start(), output);
  }

  /** Runs a program until it calls {@link #awaitKill}, then kills it and returns its output. */
  static List<String> crash(Path folder, Program program) throws IOException {
    try (ChildJvm child = start(folder, program)) {
      child.awaitReady();
      return child.kill();
    }
  }

  void awaitReady() {
    awaitOutput(lines -> lines.contains(READY));
  }

  /** Waits until the lines so far pass a test, and fails at once if the child ends first. */
  void awaitOutput(Predicate<List<String>> test) {
    try {
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> !process.isAlive() || test.test(lines()));
    } catch (ConditionTimeoutException e) {
      fail("The child made no progress:\n" + lastLines(), e);
    }
    assertThat(test.test(lines()))
        .withFailMessage(() -> "The child ended:\n" + lastLines())
        .isTrue();
  }

  /** Sends SIGKILL to a child that must still be running, and returns its output. */
  List<String> kill() {
    close();
    assertThat(process.exitValue())
        .withFailMessage(() -> "The child ended before it was killed:\n" + lastLines())
        .isEqualTo(File.separatorChar == '/' ? KILLED : 1);
    return lines();
  }

  /** Waits for the child to end by itself without an error, and returns its output. */
  List<String> awaitSuccess() throws InterruptedException {
    assertThat(process.waitFor())
        .withFailMessage(() -> "The child failed:\n" + lastLines())
        .isZero();
    return lines();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Returns the whole lines written so far. A kill may cut the last one short. */
  private List<String> lines() {
    try {
      String text = new String(Files.readAllBytes(output), UTF_8);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String lastLines() {
    List<String> lines = lines();
    return String.join(
        "\n", lines.subList(Math.max(0, lines.size() - LINES_IN_A_FAILURE), lines.size()));
  }

  @Override
  public void close() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  // The rest runs in the child.

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(2);
        });
    // The parent holds the other end of this pipe for as long as it lives.
    inBackground(
        () -> {
          System.in.readAllBytes();
          Runtime.getRuntime().halt(3);
        });
    try (var in = new ObjectInputStream(Files.newInputStream(Path.of(arguments[0])))) {
      ((Program) in.readObject()).run();
    }
  }

  /** Runs something on a daemon thread, whose failure is the whole child's. */
  static Thread inBackground(Program program) {
    var thread =
        new Thread(
            () -> {
              try {
                program.run();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Tells the parent that the moment has come, and stops the calling thread for good. */
  static void awaitKill() {
    System.out.println(READY);
    while (true) {
      LockSupport.park();
    }
  }
}
