package io.spillway.server.demo;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.admin.NodeInfo;
import io.spillway.config.BrokerUrl;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.remote.RemoteCluster;
import jakarta.jms.JMSException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Starts three nodes as processes, kills the leader while clients send, and checks every message.
 * It leaves no process and no file behind.
 */
public final class ClusterDemo implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long POLL_MILLIS = 100;

  /** A follower hears that an entry is committed only with the next, so its lag is seldom 0. */
  private static final long IDLE_LAG = 2;

  private final Class<?> main;
  private final PrintWriter out;
  private final Consumer<ClusterInfo> view;
  private final Path directory = Files.createTempDirectory("spillway-cluster-");
  private final LoopbackCluster layout = new LoopbackCluster(directory);
  private final ClusterAdmin cluster = new RemoteCluster(BrokerUrl.parse(layout.url()), null, null);
  private final Map<String, Process> running = new ConcurrentHashMap<>();

  /**
   * Prepares the demonstration.
   *
   * @param main has the {@code start} command
   * @param view prints the cluster's status
   */
  public ClusterDemo(Class<?> main, PrintWriter out, Consumer<ClusterInfo> view)
      throws IOException {
    this.main = main;
    this.out = out;
    this.view = view;
  }

  /** Sends so many messages before the kill, and as many after it. Throws if any is lost. */
  public void run(long messages)
      throws IOException, InterruptedException, ExecutionException, JMSException {
    step("1. Starting three nodes, each a process with a directory of its own");
    for (String node : LoopbackCluster.NODES) {
      layout.init(node);
      start(node);
    }
    awaitAllInStep();

    try (var factory = new SpillwayConnectionFactory(layout.url());
        var load = new Load(factory)) {
      step("2. Sending persistent messages of 1 KiB from %d threads".formatted(Load.SENDERS));
      await("the first messages", () -> load.confirmed() >= messages || load.hasFailed());
      String leader = cluster.status().leader();
      load.takeLongestSeconds();
      requireNonNull(running.remove(leader), "There is no leader.").destroyForcibly().waitFor();
      long before = load.confirmed();

      step(
          "3. Killed the leader, %s, after %,d sends. The clients go on sending"
              .formatted(leader, before));
      await("sends to resume", () -> load.confirmed() >= before + messages || load.hasFailed());
      load.stop();
      view.accept(cluster.status());
      out.printf("No send failed. The slowest took %.1f s.%n", load.takeLongestSeconds());

      step("4. Starting %s again, which catches up".formatted(leader));
      start(leader);
      awaitAllInStep();

      step("5. Receiving");
      out.printf(
          "Sent %,d and received %,d, each once and in order. Nothing was lost.%n",
          load.confirmed(), load.receiveAndCheck());
    }
  }

  private void step(String title) {
    out.println();
    out.println(title);
  }

  private void start(String node) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(List.of(java, "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), "start"));
    layout.settingsOf(node).forEach((key, value) -> command.add("--set=" + key + "=" + value));
    var process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(logOf(node).toFile());
    // Such a variable would be meant for a real server, and could make a node listen beyond
    // loopback.
    process.environment().keySet().removeIf(name -> name.startsWith("SPILLWAY_"));
    running.put(node, process.start());
  }

  private Path logOf(String node) {
    return directory.resolve(node + ".log");
  }

  private void awaitAllInStep() throws IOException, InterruptedException {
    await("a leader and two followers", this::areAllInStep);
    view.accept(cluster.status());
  }

  private boolean areAllInStep() {
    try {
      ClusterInfo status = cluster.status();
      return status.members().stream().anyMatch(node -> node.role() == NodeInfo.Role.LEADER)
          && status.members().stream().allMatch(node -> node.works() && node.lag() <= IDLE_LAG);
    } catch (AdminException notYetListening) {
      return false;
    }
  }

  private void await(String what, BooleanSupplier done) throws IOException, InterruptedException {
    long started = System.nanoTime();
    while (!done.getAsBoolean()) {
      for (Map.Entry<String, Process> node : running.entrySet()) {
        if (!node.getValue().isAlive()) {
          throw new IllegalStateException(
              "Node " + node.getKey() + " has stopped: " + Files.readString(logOf(node.getKey())));
        }
      }
      if (System.nanoTime() - started > PATIENCE.toNanos()) {
        throw new IllegalStateException("Waited in vain for " + what + ".");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  @Override
  public synchronized void close() {
    running.values().forEach(node -> node.destroyForcibly().onExit().join());
    if (Files.exists(directory)) {
      try (Stream<Path> files = Files.walk(directory)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
