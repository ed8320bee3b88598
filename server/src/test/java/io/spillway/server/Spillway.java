package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;

/** The {@code spillway} command, run in a JVM of its own. */
final class Spillway implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("ready at \\w+://[^:]+:(\\d+)");
  private static final List<String> SMALL_JVM =
      List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  final Process process;
  private final Path out;
  private final Path err;

  Spillway(Path scratch, List<String> jvmOptions, String input, Object... arguments)
      throws IOException {
    this(List.of(), scratch, jvmOptions, input, arguments);
  }

  private Spillway(
      List<String> launcher,
      Path scratch,
      List<String> jvmOptions,
      String input,
      Object... arguments)
      throws IOException {
    out = Files.createTempFile(scratch, "out", ".txt");
    err = Files.createTempFile(scratch, "err", ".txt");
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(
        List.of(
            "-Dfile.encoding=UTF-8",
            "--enable-native-access=ALL-UNNAMED", // As the runnable jar's manifest says.
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    process =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectInput(
                Files.writeString(Files.createTempFile(scratch, "in", ".txt"), input).toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
  }

  static Spillway start(Path scratch, Object... arguments) throws IOException {
    return withInput(scratch, "", arguments);
  }

  static Spillway withInput(Path scratch, String input, Object... arguments) throws IOException {
    return new Spillway(scratch, SMALL_JVM, input, arguments);
  }

  /** Starts one that gets SIGHUP even if the tests ignore it, as they do under {@code nohup}. */
  static Spillway hearingHangUps(Path scratch, Object... arguments) throws IOException {
    List<String> launcher =
        OS.LINUX.isCurrentOs() ? List.of("env", "--default-signal=HUP") : List.of();
    return new Spillway(launcher, scratch, SMALL_JVM, "", arguments);
  }

  String out() throws IOException {
    return new String(Files.readAllBytes(out), UTF_8);
  }

  Path outFile() {
    return out;
  }

  String err() throws IOException {
    return new String(Files.readAllBytes(err), UTF_8);
  }

  /** Waits until it is listening. */
  int port() throws IOException {
    RemoteFixture.eventually().until(() -> READY.matcher(out()).find() || !process.isAlive());
    Matcher ready = READY.matcher(out());
    assertThat(ready.find()).as(err()).isTrue();
    return Integer.parseInt(ready.group(1));
  }

  String url() throws IOException {
    return "tcp://127.0.0.1:" + port();
  }

  Spillway exits(int code) throws IOException, InterruptedException {
    assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    assertThat(process.exitValue()).as(err()).isEqualTo(code);
    return this;
  }

  /** Kills it, as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
