package io.spillway.harness.node;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.Commands;
import io.spillway.server.cli.Main;
import io.spillway.server.demo.LoopbackCluster;
import io.spillway.tools.Progress;
import io.spillway.tools.StoreTools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One server: its process, its disk and its links to the others. Owned by the test's thread. */
public final class Node {
  private final String name;
  private final Path home;
  private final Launcher launcher;
  private final FaultyDisk disk;
  private final int clientPort = LoopbackCluster.freePort();
  private final int clusterPort = LoopbackCluster.freePort();
  private final Map<Node, Link> links = new LinkedHashMap<>();
  private volatile @Nullable Process process;

  Node(String name, Path home, Launcher launcher) throws IOException {
    this.name = name;
    this.home = Files.createDirectories(home);
    this.launcher = launcher;
    this.disk = new FaultyDisk(home);
  }

  public String name() {
    return name;
  }

  public String url() {
    return "tcp://127.0.0.1:" + clientPort;
  }

  public FaultyDisk disk() {
    return disk;
  }

  /** Returns the proxy for the connections that this node opens to another. */
  public Link linkTo(Node other) {
    return links.get(other);
  }

  void configure(List<Node> members, String settings) throws IOException {
    for (Node other : members) {
      if (other != this) {
        links.put(other, new Link(other.clusterPort));
      }
    }
    String list =
        members.stream().map(it -> it.name + "=127.0.0.1:" + it.clusterPort).collect(joining(", "));
    Files.writeString(
        settingsFile(),
        "cluster.members = %s\ncluster.node = %s\ndataDir = %s\nport = %d\n%s"
            .formatted(list, name, disk.data(), clientPort, settings));
  }

  public void init() {
    Commands.run("cluster", "init", settingsFile().toString());
  }

  public void start() throws IOException {
    disk.forgetDeletedFiles();
    Directories.delete(classList().getParent());
    Files.createDirectories(classList().getParent());
    ProcessBuilder command =
        launcher.java(classList(), Main.class.getName(), "start", settingsFile().toString());
    command.environment().putAll(disk.environment());
    command
        .environment()
        .put("SHIM_ROUTES", links.values().stream().map(Link::route).collect(joining()));
    process =
        command.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log().toFile())).start();
  }

  boolean isRunning() {
    return process != null && process.isAlive();
  }

  /** Tells whether it has ended without being told to. */
  public boolean hasHalted() {
    return process != null && !process.isAlive();
  }

  /** Sends a signal to several nodes at once, such as {@code STOP} or {@code CONT}. */
  public static void signal(String signal, List<Node> nodes) throws IOException {
    String pids = nodes.stream().map(node -> " " + node.process.pid()).collect(joining());
    Launcher.run("sh", "-c", "kill -s " + signal + pids);
  }

  public void kill() {
    Process victim = process;
    if (victim != null) {
      victim.destroyForcibly().onExit().join();
      process = null;
    }
  }

  /** Stops it with SIGTERM. */
  public void stop() throws InterruptedException {
    process.destroy();
    assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("%s has stopped", this).isTrue();
    process = null;
  }

  /** Exports a copy of its journal and bodies. That can fail if the node is writing to them. */
  List<String> export() throws IOException {
    Path copy = home.resolve("copy");
    Directories.delete(copy);
    for (String part : List.of("journal", "bodies")) {
      Directories.copy(disk.data().resolve(part), copy.resolve(part));
    }
    var text = new ByteArrayOutputStream();
    StoreTools.export(copy, text, Progress.NONE);
    Files.write(home.resolve("export.txt"), text.toByteArray());
    return text.toString(StandardCharsets.UTF_8).lines().toList();
  }

  Path log() {
    return home.resolve("server.log");
  }

  Path classList() {
    return home.resolve("tmp").resolve("classes.txt");
  }

  private Path settingsFile() {
    return home.resolve("server.properties");
  }

  void close() throws IOException {
    kill();
    for (Link link : links.values()) {
      link.close();
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
