package io.spillway.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.server.cli.Main;
import io.spillway.server.demo.LoopbackCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the {@code console} blocks of a page in a shell, and compares what they print with the page.
 * In the expected output, {@code ...} stands for any text.
 *
 * <p>The commands run as they are written, with these exceptions. Ports become free ones, servers
 * listen on loopback, system directories lie under a temporary one, and the test's class path
 * stands in for {@code spillway.jar}, which is built only after the tests.
 */
final class Terminal implements AutoCloseable {
  /** What the reader types whenever a command needs a user's password. */
  static final String PASSWORD = "user-secret";

  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Pattern PORT = Pattern.compile("\\b(6161[6-8]|761[6-8]|8161)\\b");
  private static final Pattern SYSTEM_DIRECTORY = Pattern.compile("/(etc|var/\\w+)/spillway");
  private static final Pattern ASSIGNMENT = Pattern.compile("(export )?[A-Z_]+=\\S+");

  /** Lines of the log, of a progress bar, and warnings about the JVM or the test's class path. */
  private static final Pattern NOISE =
      Pattern.compile(".* (INFO|WARN) .*|\\w+ \\[[#-]+] .*|(WARNING:|Picked up|SLF4J\\(.\\):) .*|");

  private final Path directory;
  private final Page page;
  private final Map<String, Integer> ports = new HashMap<>();
  private final List<String> assignments = new ArrayList<>();
  private final List<String> blocksRun = new ArrayList<>();
  private final Deque<Process> servers = new ArrayDeque<>();
  private final List<Integer> exitCodes = new ArrayList<>();

  Terminal(Path directory, Page page) throws IOException {
    this.directory = directory;
    this.page = page;
    for (String name : List.of("etc", "var/lib", "var/backups")) {
      Files.createDirectories(directory.resolve(name).resolve("spillway"));
    }
    for (String port : List.of("61616", "61617", "61618", "7616", "7617", "7618", "8161")) {
      ports.put(port, LoopbackCluster.freePort());
    }
  }

  /** Replaces the ports and the system directories in a text from the page. */
  String localize(String text) {
    String withPorts = PORT.matcher(text).replaceAll(port -> ports.get(port.group()).toString());
    return SYSTEM_DIRECTORY
        .matcher(withPorts)
        .replaceAll(path -> Matcher.quoteReplacement(directory + path.group()));
  }

  /** Runs the commands of one section. A server that they start keeps running. */
  void run(String heading) throws Exception {
    for (String block : page.section(heading).blocks("console")) {
      blocksRun.add(block);
      for (String step : ("\n" + localize(block).replace("\\\n", "")).split("\n\\$ ")) {
        if (!step.isEmpty()) {
          String[] commandAndOutput = (step + "\n").split("\n", 2);
          run(commandAndOutput[0], commandAndOutput[1].strip());
        }
      }
    }
  }

  private void run(String command, String expected) throws Exception {
    if (ASSIGNMENT.matcher(command).matches()) {
      assignments.add(command);
      return;
    }
    Pattern pattern =
        Pattern.compile(
            Stream.of(expected.split("\\.\\.\\.", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")),
            Pattern.DOTALL);
    Path output = Files.createTempFile(directory, "output", ".txt");
    String line = command.replace("java -jar server/target/spillway.jar", "spillway");
    if (line.startsWith("spillway start")) {
      String port = line.contains("--port") ? "" : localize(" --port 61616");
      Process server = start(line + port + " --host 127.0.0.1", output);
      servers.add(server);
      await()
          .atMost(TIMEOUT)
          .until(() -> !server.isAlive() || pattern.matcher(read(output)).matches());
    } else {
      Process process = start(line, output);
      try {
        assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).as(command).isTrue();
        exitCodes.add(process.exitValue());
      } finally {
        process.destroyForcibly();
      }
    }
    assertThat(read(output)).as(command).matches(pattern);
  }

  private Process start(String command, Path output) throws IOException {
    String java = "java -Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC ";
    String program =
        command
            .replaceFirst("^spillway ", java + Main.class.getName() + " ")
            .replace("java -cp server/target/spillway.jar ", java);
    // With exec the process is the program itself, so that signals reach it.
    var builder =
        new ProcessBuilder("sh", "-c", String.join("\n", assignments) + "\nexec " + program);
    Map<String, String> environment = builder.environment();
    environment.put(
        "PATH",
        Path.of(System.getProperty("java.home"), "bin")
            + File.pathSeparator
            + System.getenv("PATH"));
    environment.put("CLASSPATH", System.getProperty("java.class.path"));
    environment.put("SPILLWAY_URL", localize("tcp://127.0.0.1:61616"));
    environment.put("SPILLWAY_PASSWORD", PASSWORD);
    return builder
        .directory(directory.toFile())
        .redirectInput(Files.writeString(directory.resolve("input.txt"), PASSWORD + "\n").toFile())
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }

  private static String read(Path output) throws IOException {
    return Files.readAllLines(output).stream()
        .filter(NOISE.asMatchPredicate().negate())
        .collect(Collectors.joining("\n"));
  }

  /** Stops the server that was started first, as Ctrl-C or SIGTERM does. */
  void stopServer() {
    Process server = servers.element();
    server.destroy();
    await().atMost(TIMEOUT).until(() -> !server.isAlive());
    servers.remove();
  }

  /** Ends the server that was started first, as {@code kill -9} does. */
  void killServer() {
    servers.remove().destroyForcibly().onExit().join();
  }

  /** Checks that every block of the page has run, and which commands failed with which codes. */
  void assertFinished(Integer... failureCodes) {
    assertThat(blocksRun).isEqualTo(page.blocks("console"));
    assertThat(exitCodes).filteredOn(code -> code != 0).containsExactly(failureCodes);
  }

  @Override
  public void close() {
    while (!servers.isEmpty()) {
      killServer();
    }
  }
}
