package io.spillway.harness.node;

import static io.spillway.harness.traffic.Traffic.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.NodeInfo;
import io.spillway.admin.NodeInfo.Role;
import io.spillway.config.BrokerUrl;
import io.spillway.remote.RemoteCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionFactory;

/** Three nodes, as an operator sees them. */
public final class Cluster implements AutoCloseable {
  private static final long DUMP_MILLIS = 3000;

  private final Launcher launcher;
  private final List<Node> nodes = new ArrayList<>();
  private final Thread killer = new Thread(() -> nodes.forEach(Node::kill));

  public Cluster(Path home, Launcher launcher) throws IOException {
    this.launcher = launcher;
    for (String name : List.of("a", "b", "c")) {
      nodes.add(new Node(name, home.resolve(name), launcher));
    }
    Runtime.getRuntime().addShutdownHook(killer);
  }

  public void start(String settings) throws IOException {
    for (Node node : nodes) {
      node.configure(nodes, settings);
      node.init();
      node.start();
    }
    awaitLeader(nodes);
  }

  public List<Node> nodes() {
    return List.copyOf(nodes);
  }

  public List<Node> allBut(Node left) {
    return nodes.stream().filter(node -> node != left).toList();
  }

  public static List<String> urlsOf(List<Node> nodes) {
    return nodes.stream().map(Node::url).toList();
  }

  public void shareClasses() throws IOException {
    launcher.shareClasses(awaitLeader(nodes).classList());
  }

  /** Has each running node write its threads' stacks to its log, which shows why one hangs. */
  public void dumpThreads() throws IOException, InterruptedException {
    Node.signal("QUIT", nodes.stream().filter(Node::isRunning).toList());
    Thread.sleep(DUMP_MILLIS);
  }

  public void checkNoneHasHalted() {
    for (Node node : nodes) {
      assertThat(node.hasHalted()).as("Node %s has halted. See %s", node, node.log()).isFalse();
    }
  }

  private ConditionFactory await(String what) {
    return patiently(what).failFast(this::checkNoneHasHalted);
  }

  private static ConditionFactory patiently(String what) {
    return eventually(what)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions();
  }

  /** Waits until one of these nodes leads. */
  public Node awaitLeader(List<Node> among) {
    return await("one of " + among + " leads")
        .until(() -> leader(among), Optional::isPresent)
        .orElseThrow();
  }

  private static Optional<Node> leader(List<Node> among) {
    List<String> leaders =
        status(among).stream()
            .filter(node -> node.role() == Role.LEADER)
            .map(NodeInfo::name)
            .toList();
    return among.stream().filter(node -> leaders.contains(node.name())).findAny();
  }

  /** Waits until every node has its vote, and has applied what was committed before this call. */
  public void awaitCaughtUp() {
    awaitCaughtUp(await("every node has caught up"), () -> false);
  }

  public void awaitCaughtUpOrHalted(Node node) {
    awaitCaughtUp(patiently(node + " has caught up or halted"), node::hasHalted);
  }

  private void awaitCaughtUp(ConditionFactory wait, BooleanSupplier givenUp) {
    long committed =
        wait.until(() -> status(nodes), status -> true).stream()
            .mapToLong(NodeInfo::committedIndex)
            .max()
            .orElseThrow();
    wait.untilAsserted(
        () -> {
          if (!givenUp.getAsBoolean()) {
            List<NodeInfo> status = status(nodes);
            assertThat(status)
                .as("%s", status)
                .allMatch(node -> node.appliedIndex() >= committed)
                .extracting(NodeInfo::role)
                .containsExactlyInAnyOrder(Role.LEADER, Role.FOLLOWER, Role.FOLLOWER);
          }
        });
  }

  public void transferTo(Node node) {
    await("the lead has passed to " + node)
        .untilAsserted(() -> operator(nodes).transfer(node.name()));
  }

  /** Waits until the replicas hold the same, and returns the number of messages in each. */
  public long awaitEqualReplicas() {
    List<String> first = new ArrayList<>();
    await("the replicas are equal")
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              first.clear();
              first.addAll(nodes.get(0).export());
              for (Node other : allBut(nodes.get(0))) {
                assertThat(other.export().equals(first))
                    .as("The export.txt of %s equals that of %s", other, nodes.get(0))
                    .isTrue();
              }
            });
    return first.stream().filter(line -> line.startsWith("message ")).count();
  }

  private static List<NodeInfo> status(List<Node> asked) {
    return operator(asked).status().members();
  }

  private static RemoteCluster operator(List<Node> asked) {
    String url = "failover:(" + String.join(",", urlsOf(asked)) + ")?connectTimeout=2s";
    return new RemoteCluster(BrokerUrl.parse(url), null, null);
  }

  @Override
  public void close() throws IOException {
    for (Node node : nodes) {
      node.close();
    }
    Runtime.getRuntime().removeShutdownHook(killer);
  }
}
