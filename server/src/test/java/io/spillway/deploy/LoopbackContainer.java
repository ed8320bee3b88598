package io.spillway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.Main;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a container's command and environment as a plain process, through the image's own launcher.
 * A loopback address stands in for its network, and a temporary directory for its mounts. The
 * test's class path stands in for {@code spillway.jar}, which is built only after the tests.
 */
final class LoopbackContainer implements AutoCloseable {
  static final Path DEPLOY = Path.of("../deploy").toAbsolutePath();

  /**
   * What a manifest says about one container.
   *
   * @param settings the text of {@code /etc/spillway/spillway.properties}
   * @param probes the paths that must answer 200 on a node that works
   */
  record Spec(
      String hostName,
      List<String> command,
      Map<String, String> environment,
      String settings,
      List<String> probes) {}

  final Spec spec;
  final String address;
  private final Path root;
  private final Path secrets;
  private final Map<String, String> environment = new HashMap<>();
  private @Nullable Process process;

  /** {@code shared} holds the directory {@code secrets}, and a file {@code hosts}. */
  LoopbackContainer(Spec spec, String address, Path shared) throws IOException {
    this.spec = spec;
    this.address = address;
    this.root = Files.createDirectories(shared.resolve(spec.hostName()));
    this.secrets = shared.resolve("secrets");
    Files.writeString(root.resolve("spillway.properties"), localize(spec.settings()));
    String launcher =
        Files.readString(DEPLOY.resolve("container/spillway"))
            .replace("-jar /opt/spillway/spillway.jar", Main.class.getName());
    assertThat(Files.writeString(root.resolve("spillway"), launcher).toFile().setExecutable(true))
        .isTrue();
    spec.environment().forEach((name, value) -> environment.put(name, localize(value)));
    Path java = Path.of(System.getProperty("java.home"), "bin");
    environment.put(
        "PATH", String.join(File.pathSeparator, "" + root, "" + java, System.getenv("PATH")));
    environment.put("CLASSPATH", System.getProperty("java.class.path"));
    environment.put(
        "JAVA_OPTS",
        "-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.net.hosts.file="
            + shared.resolve("hosts"));
  }

  private String localize(String text) {
    return text.replace("0.0.0.0", address)
        .replace("/run/secrets", secrets.toString())
        .replace("/run/spillway", secrets.toString())
        .replace("/etc/spillway", root.toString());
  }

  private ProcessBuilder builder(List<String> command, String output) {
    var builder = new ProcessBuilder(command.stream().map(this::localize).toList());
    builder.environment().putAll(environment);
    return builder
        .directory(root.toFile())
        .redirectErrorStream(true)
        .redirectOutput(root.resolve(output).toFile());
  }

  void start() throws IOException {
    process = builder(spec.command(), "log").start();
  }

  boolean isRunning() {
    return process != null && process.isAlive();
  }

  String log() throws IOException {
    return Files.readString(root.resolve("log"));
  }

  /** Runs a shell command as {@code docker exec} does, and returns what it has printed. */
  String exec(String command) throws IOException, InterruptedException {
    Process run = builder(List.of("sh", "-c", "exec " + command), "output").start();
    try {
      assertThat(run.waitFor(2, TimeUnit.MINUTES)).as(command).isTrue();
      String output = Files.readString(root.resolve("output"));
      assertThat(run.exitValue()).as(output).isZero();
      return output;
    } finally {
      run.destroyForcibly();
    }
  }

  /** Sends SIGTERM to the first process, as an engine does, and waits for its end. */
  void stop() throws InterruptedException {
    process.destroy();
    assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
  }

  @Override
  public void close() {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
    }
  }
}
