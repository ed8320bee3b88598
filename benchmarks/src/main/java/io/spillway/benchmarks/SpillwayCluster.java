package io.spillway.benchmarks;

import static java.util.stream.Collectors.joining;

import io.spillway.admin.AdminException;
import io.spillway.admin.NodeInfo;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.scratch.Scratch;
import io.spillway.config.BrokerUrl;
import io.spillway.remote.RemoteCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Three Spillway servers on loopback, at their default settings but for memory. */
final class SpillwayCluster {
  private static final long POLL_MILLIS = 250;
  private static final int TRANSFER_ATTEMPTS = 5;

  private final List<String> spillway;
  private final ServerGroup servers;
  private final String logs;
  private final Duration timeout;
  private final List<Node> nodes = new ArrayList<>();

  /** One server, which may be killed and started again. */
  final class Node {
    private final String name;
    private final Path data;
    private final Path settings;
    private final int port = ServerGroup.freePort();
    private final int clusterPort = ServerGroup.freePort();
    private @Nullable ChildProcess process;
    private int runs;

    private Node(String name, Path parent) throws IOException {
      this.name = name;
      this.data = parent.resolve(name);
      this.settings = parent.resolve(name + ".properties");
    }

    String name() {
      return name;
    }

    int port() {
      return port;
    }

    void init() throws IOException {
      try (ChildProcess init = run("cluster", "init")) {
        init.awaitSuccess();
      }
    }

    void start() throws IOException, InterruptedException {
      process = servers.add(run("start"));
      process.awaitLine(" is listening at ", timeout);
    }

    void kill() {
      if (process != null) {
        process.close();
      }
    }

    void wipe() throws IOException {
      new Scratch(data).close();
    }

    private ChildProcess run(String... arguments) throws IOException {
      List<String> command = new ArrayList<>(spillway);
      command.addAll(List.of(arguments));
      command.add(settings.toString());
      Path log = Path.of(logs + "." + name + "." + ++runs + ".log");
      return new ChildProcess(new ProcessBuilder(command), log);
    }
  }

  /**
   * Describes a cluster whose processes will belong to the group.
   *
   * @param spillway the command that runs {@code spillway.jar}
   * @param logs the start of each log's path
   */
  SpillwayCluster(List<String> spillway, ServerGroup servers, String logs, Duration timeout) {
    this.spillway = spillway;
    this.servers = servers;
    this.logs = logs;
    this.timeout = timeout;
  }

  /** Returns the leader, once every node follows it. */
  Node start(Path data, long memoryLimit) throws IOException, InterruptedException {
    for (String name : List.of("a", "b", "c")) {
      nodes.add(new Node(name, data));
    }
    String members =
        nodes.stream().map(it -> it.name + "=127.0.0.1:" + it.clusterPort).collect(joining(", "));
    for (Node node : nodes) {
      Files.writeString(
          node.settings,
          """
          cluster.members = %s
          cluster.node = %s
          dataDir = %s
          port = %d
          memoryLimit = %d
          """
              .formatted(members, node.name, node.data, node.port, memoryLimit));
      node.init();
      node.start();
    }
    return awaitCaughtUp();
  }

  String url() {
    return nodes.stream()
        .map(node -> Provider.loopback(node.port))
        .collect(joining(",", "failover:(", ")"));
  }

  /** Returns the node after this one in the list, which a client tries next. */
  Node after(Node node) {
    return nodes.get((nodes.indexOf(node) + 1) % nodes.size());
  }

  /** An election can be lost on a busy machine. The outage that this costs still counts. */
  void transferTo(Node node) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        operator().transfer(node.name);
        return;
      } catch (AdminException e) {
        if (attempt == TRANSFER_ATTEMPTS) {
          throw e;
        }
        System.out.println("A transfer failed, and is tried again. " + e.getMessage());
        awaitCaughtUp();
      }
    }
  }

  /** Returns the leader, once both others follow it and have applied what it had a moment ago. */
  Node awaitCaughtUp() throws InterruptedException {
    long committed = Long.MAX_VALUE;
    for (long start = System.nanoTime(); System.nanoTime() - start < timeout.toNanos(); ) {
      List<NodeInfo> status = operator().status().members();
      for (NodeInfo leader : withRole(status, NodeInfo.Role.LEADER).toList()) {
        long needed = committed;
        if (withRole(status, NodeInfo.Role.FOLLOWER)
                .filter(it -> it.appliedIndex() >= needed)
                .count()
            == nodes.size() - 1) {
          return nodes.stream()
              .filter(node -> node.name.equals(leader.name()))
              .findAny()
              .orElseThrow();
        }
        committed = leader.committedIndex();
      }
      Thread.sleep(POLL_MILLIS);
    }
    throw new IllegalStateException(
        "The nodes did not catch up within --timeout. See " + logs + ".*");
  }

  private static Stream<NodeInfo> withRole(List<NodeInfo> status, NodeInfo.Role role) {
    return status.stream().filter(node -> node.role() == role);
  }

  private RemoteCluster operator() {
    return new RemoteCluster(BrokerUrl.parse(url()), null, null);
  }
}
