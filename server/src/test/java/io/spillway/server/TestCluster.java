package io.spillway.server;

import static io.spillway.server.RemoteFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.NodeInfo;
import io.spillway.config.BrokerUrl;
import io.spillway.remote.RemoteCluster;
import io.spillway.server.cli.InProcess;
import io.spillway.server.demo.LoopbackCluster;
import io.spillway.server.runtime.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Nodes in this JVM, with users: ops manages, eye views, and anybody sends and consumes. */
final class TestCluster implements AutoCloseable {
  static final String PASSWORD = "secret";

  final LoopbackCluster layout;
  private final Map<String, Map<String, String>> settings = new HashMap<>();
  private final Map<String, BrokerListener> running = new HashMap<>();

  TestCluster(Path directory) {
    layout = new LoopbackCluster(directory);
  }

  /** Returns what a node will be initialised and started with, for the test to change. */
  Map<String, String> settingsOf(String node) {
    return settings.computeIfAbsent(node, this::usualSettings);
  }

  private Map<String, String> usualSettings(String node) {
    Map<String, String> usual = layout.settingsOf(node);
    usual.put("httpPort", String.valueOf(LoopbackCluster.freePort()));
    usual.put("cluster.electionTimeout", System.getProperty("electionTimeout", "1s"));
    usual.put("journalFileSize", "1MB");
    usual.put("allowAnonymous", "true");
    usual.putAll(Map.of("users.ops", PASSWORD, "users.eye", PASSWORD));
    usual.putAll(Map.of("rights.ops.manage", ">", "rights.eye.view", ">"));
    usual.putAll(Map.of("rights.*.send", ">", "rights.*.consume", ">"));
    return usual;
  }

  /** Runs a command that takes a node's settings. */
  InProcess offline(String command, String node, String... flags) {
    List<String> arguments = new ArrayList<>(List.of("cluster", command));
    settingsOf(node).forEach((key, value) -> arguments.add("--set=" + key + "=" + value));
    arguments.addAll(List.of(flags));
    return InProcess.run(arguments.toArray(String[]::new));
  }

  /** Runs a command as a user, with the URL of one node. */
  InProcess run(String user, String node, String... command) {
    List<String> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(
        List.of("--url", layout.urlOf(node), "--user", user, "--password=" + PASSWORD));
    return InProcess.run(arguments.toArray(String[]::new));
  }

  void start(String... nodes) {
    for (String node : nodes) {
      running.put(node, BrokerListener.start("vm://" + UUID.randomUUID(), settingsOf(node)));
    }
  }

  /** Initialises those nodes that are new, starts all three, and returns their leader. */
  String startAll() {
    for (String node : LoopbackCluster.NODES) {
      assertThat(offline("init", node, "--if-new").exitCode()).isZero();
      start(node);
    }
    return awaitLeaderOf(3);
  }

  void stopAllBut(String survivor) {
    LoopbackCluster.NODES.stream().filter(node -> !node.equals(survivor)).forEach(this::stop);
  }

  void stop(String... nodes) {
    for (String node : nodes) {
      running.remove(node).close();
    }
  }

  Server serverOf(String node) {
    return running.get(node).server();
  }

  ClusterAdmin admin() {
    return new RemoteCluster(BrokerUrl.parse(layout.url()), "ops", PASSWORD);
  }

  /** Waits until so many nodes work and have all that is committed, and returns their leader. */
  String awaitLeaderOf(int nodes) {
    NodeInfo leader =
        eventually()
            .ignoreException(AdminException.class)
            .until(() -> working().filter(TestCluster::leads).findAny(), Optional::isPresent)
            .orElseThrow();
    eventually()
        .until(
            () ->
                working().filter(node -> node.appliedIndex() >= leader.committedIndex()).count()
                    == nodes);
    return admin().status().leader();
  }

  private Stream<NodeInfo> working() {
    return admin().status().members().stream().filter(NodeInfo::works);
  }

  private static boolean leads(NodeInfo node) {
    return node.role() == NodeInfo.Role.LEADER;
  }

  static String another(String node) {
    return node.equals("a") ? "b" : "a";
  }

  @Override
  public void close() {
    running.values().forEach(BrokerListener::close);
  }
}
