package io.spillway.replication;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterMember;
import io.spillway.config.ClusterSettings;
import io.spillway.config.Settings;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.slf4j.LoggerFactory;

/** Real nodes in this JVM, each with a directory and a loopback port of its own. */
final class TestCluster implements AutoCloseable {
  /** Below the ports that the system hands out, so that none is taken while its node is down. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(30_000, 32_000));

  private final Path root;
  private final Map<String, Node> nodes = new TreeMap<>();
  private final List<String> settings;

  /** Describes nodes, and starts none. */
  TestCluster(Path root, String names, String... settings) {
    this.root = root;
    this.settings = List.of(settings);
    Stream.of(names.split(" ")).forEach(this::declare);
    nodes.values().forEach(node -> node.set("cluster.members", memberList()));
  }

  static TestCluster formed(Path root, String... settings) {
    return new TestCluster(root, "a b c", settings).form();
  }

  static void awaitThat(String what, Callable<Boolean> condition) {
    patiently().alias(what).until(condition);
  }

  private static ConditionFactory patiently() {
    return Awaitility.await()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(Long.getLong("patience", 90)));
  }

  Node declare(String name) {
    return nodes.computeIfAbsent(name, Node::new);
  }

  String memberList() {
    return nodes.values().stream().map(node -> node.member().toString()).collect(joining(","));
  }

  TestCluster form() {
    nodes.values().forEach(node -> node.init().start());
    awaitSettled();
    return this;
  }

  Node node(String name) {
    return nodes.get(name);
  }

  private Stream<Node> running() {
    return nodes.values().stream().filter(node -> node.node != null && node.stopCause == null);
  }

  Node leader() {
    var found = new AtomicReference<Node>();
    awaitThat(
        "a leader",
        () -> {
          running().filter(node -> node.role() == NodeStatus.Role.LEADER).forEach(found::set);
          return found.get() != null;
        });
    return found.get();
  }

  List<Node> followers() {
    Node leader = leader();
    return running().filter(node -> node != leader).toList();
  }

  /** Waits until every running node follows the leader, and has applied what it has committed. */
  void awaitSettled() {
    long committed = leader().node.localStatus().committedIndex();
    patiently()
        .untilAsserted(
            () ->
                assertThat(running().map(node -> node.node.localStatus()))
                    .allMatch(
                        status ->
                            isTakingPart(status.role()) && status.appliedIndex() >= committed));
  }

  private static boolean isTakingPart(NodeStatus.Role role) {
    return role == NodeStatus.Role.LEADER || role == NodeStatus.Role.FOLLOWER;
  }

  /** Makes a node the leader, and connects to it. */
  TestClient transferTo(Node successor) {
    awaitSettled();
    // A copy alone brings a node level, so only a later entry shows that the leader reaches it.
    long committed = leader().node.localStatus().committedIndex();
    awaitThat("a new entry", () -> successor.node.localStatus().appliedIndex() > committed);
    successor.node.transfer(successor.name);
    return client();
  }

  TestClient client() {
    return new TestClient(leader().broker);
  }

  @Override
  public void close() {
    nodes.values().stream()
        .map(node -> CompletableFuture.runAsync(node::stop, task -> Threads.start("stop", task)))
        .toList()
        .forEach(CompletableFuture::join);
  }

  final class Node implements ClusterNode.Observer {
    final String name;
    final Path directory;
    final FaultyDisk disk = new FaultyDisk();
    volatile ClusterNode node;
    volatile Broker broker;
    volatile ClusterException stopCause;
    private final int port = freePort();
    private Settings given;

    private Node(String name) {
      this.name = name;
      this.directory = root.resolve(name);
      given = Settings.none().with("dataDir", directory.toString()).with("cluster.node", name);
      set("journalFileSize", "256KB").set("diskFloor", "4MB").set("bodyFileThreshold", "64KB");
      set("cluster.logRetention", "1MB")
          .set("cluster.electionTimeout", System.getProperty("electionTimeout", "1s"));
      settings.forEach(setting -> set(setting.split("=")[0], setting.split("=")[1]));
    }

    Node set(String key, String value) {
      given = given.with(key, value);
      return this;
    }

    ClusterMember member() {
      return new ClusterMember(name, "127.0.0.1", port);
    }

    BrokerSettings brokerSettings() {
      return given.broker(name);
    }

    ClusterSettings clusterSettings() {
      return ClusterSettings.of(given);
    }

    Node init() {
      ClusterNode.init(Platform.system(), brokerSettings(), clusterSettings());
      return this;
    }

    Node start() {
      Platform system = Platform.system();
      BrokerSettings fixed = brokerSettings();
      stopCause = null;
      node =
          ClusterNode.start(
              new Platform(disk.around(system.disk()), system.clock(), system.scheduler()),
              () -> fixed,
              clusterSettings(),
              "tcp://" + name,
              this);
      return this;
    }

    Node stop() {
      disk.heal();
      if (node != null) {
        node.close();
        node = null;
      }
      return this;
    }

    Node wipe() {
      files().reversed().forEach(TestFiles::delete);
      return this;
    }

    TestFiles files() {
      return new TestFiles(directory);
    }

    NodeStatus.Role role() {
      return node.localStatus().role();
    }

    boolean isTakingPart() {
      return TestCluster.isTakingPart(role());
    }

    NodeIdentity identity() {
      return new NodeFiles(Platform.system().disk(), directory).readIdentity().orElseThrow();
    }

    String awaitStop() {
      awaitThat("node " + name + " to stop", () -> stopCause != null);
      return stopCause.getMessage();
    }

    @Override
    public void promoted(Broker promoted) {
      broker = promoted;
    }

    @Override
    public void demoted() {}

    @Override
    public void stopped(ClusterException cause) {
      LoggerFactory.getLogger(TestCluster.class).info("Node {} has stopped", name, cause);
      stopCause = cause;
    }
  }

  private static int freePort() {
    while (true) {
      try (var socket =
          new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // The next one may be free.
      }
    }
  }
}
