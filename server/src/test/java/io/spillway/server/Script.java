package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A Python or JavaScript client, run in a process of its own. */
final class Script implements AutoCloseable {
  /** Debian's packages are for its own Python, whichever is first on the path. */
  private static final String PYTHON = "/usr/bin/python3";

  private final Process process;
  private final Path output;

  private Script(Path scratch, Path packages, String program, Path file, Object... arguments)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(program, file.toString()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    output = Files.createTempFile(scratch, "script", ".txt");
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("NODE_PATH", packages.toAbsolutePath().toString());
    builder.environment().put("PYTHONUNBUFFERED", "1");
    process = builder.redirectOutput(output.toFile()).start();
  }

  /**
   * Starts a script, in the language that its name says.
   *
   * @param example the folder whose npm packages it may require
   */
  static Script start(Path scratch, Path example, Path file, Object... arguments)
      throws IOException {
    String program = file.toString().endsWith(".py") ? PYTHON : "node";
    return new Script(scratch, example.resolve("node_modules"), program, file, arguments);
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(output), UTF_8);
  }

  /** Waits until it has ended with no error, and returns what it has printed. */
  String result() throws IOException, InterruptedException {
    assertThat(process.waitFor(2, TimeUnit.MINUTES)).as(output()).isTrue();
    assertThat(process.exitValue()).as(output()).isZero();
    return output();
  }

  /** Kills it, as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
