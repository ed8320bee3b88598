package io.spillway.server;

import static io.spillway.server.TestCluster.another;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.NodeInfo;
import io.spillway.server.cli.InProcess;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster as its operators and clients use it. Faults are the business of the fault harness. */
class ClusterTest extends HttpFixture {
  private TestCluster cluster;

  @BeforeEach
  void describeTheCluster() {
    cluster = closeLater(new TestCluster(directory));
  }

  private void browseAt(String node, String user) {
    origin = "http://127.0.0.1:" + cluster.settingsOf(node).get("httpPort");
    login = user.isEmpty() ? "" : user + ":" + TestCluster.PASSWORD;
  }

  private static void assertEnds(InProcess command, int exitCode, String text) {
    assertThat(command.out() + command.err()).contains(text);
    assertThat(command.exitCode()).as(command.err()).isEqualTo(exitCode);
  }

  private List<String> drainAt(String url, String queue) throws Exception {
    try (Connection connection = connect(url)) {
      return drain(consumer(connection.createSession(), queue));
    }
  }

  @Test
  void aDirectoryIsANodesOnlyByCommandAndThenOnlyANodes() {
    assertThatThrownBy(() -> cluster.start("a")).hasMessageContaining("cluster init");
    assertEnds(InProcess.run("cluster", "init"), 2, "cluster.members");
    assertEnds(cluster.offline("init", "a"), 0, "Node a is initialised");
    assertEnds(cluster.offline("init", "a"), 1, "already");
    assertEnds(cluster.offline("init", "a", "--if-new"), 0, "initialised before");
    assertEnds(cluster.offline("recover", "a"), 2, "--accept-loss");

    Map<String, String> single = Map.of("dataDir", directory.resolve("a").toString());
    assertThatThrownBy(() -> BrokerListener.start("vm://single?port=0", single))
        .hasMessageContaining("cluster");
    assertEnds(
        InProcess.run(
            "start",
            "--wait-for-lock",
            "--set=cluster.members=a=127.0.0.1:1",
            "--set=cluster.node=a"),
        2,
        "--wait-for-lock");
  }

  @Test
  void aSingleBrokerSaysThatItIsNoNode() throws Exception {
    serve("");

    assertEnds(InProcess.run("cluster", "status", "--url", listener.url()), 1, "single broker");
    get("/api/cluster").isRefused(404, "single broker");
    assertThat(get("/metrics").response().body())
        .contains("spillway_active 1")
        .doesNotContain("spillway_cluster");
  }

  @Test
  @Tag("slow")
  void clientsAndOperatorsUseItThroughAnyNodeWhileItsLeaderChanges() throws Exception {
    String leader = cluster.startAll();
    String follower = another(leader);
    checkWhatAFollowerAnswers(follower, leader);
    checkRights(follower);

    String url = cluster.layout.url();
    var classic = closeLater(new ActiveMQConnectionFactory(url).createConnection());
    var ours = new Sender(connect(url), "ours");
    var theirs = new Sender(classic, "theirs");
    ours.awaitMore();
    theirs.awaitMore();
    spillANonPersistentMessage(url);
    assertEnds(cluster.run("ops", follower, "cluster", "transfer", follower), 0, "handed over");
    ours.awaitMore();
    theirs.awaitMore();
    assertThat(cluster.admin().status().leader()).isEqualTo(follower);
    cluster.stop(follower);
    ours.awaitMore();
    theirs.awaitMore();
    List<String> sentByOurs = ours.stop();
    List<String> sentByTheirs = theirs.stop();

    assertThat(drainAt(url, "ours")).isEqualTo(sentByOurs);
    assertThat(drainAt(url, "theirs")).isEqualTo(sentByTheirs);
    assertEnds(cluster.run("eye", leader, "cluster", "status"), 3, "unreachable");
    assertEnds(
        InProcess.run("check", "--data", directory.resolve(follower).toString()),
        0,
        "one node's copy");
    String export = directory.resolve("export").toString();
    assertEnds(
        InProcess.run("export", "--data", directory.resolve(follower).toString(), export),
        0,
        "Exported");
    cluster.start(follower);
    cluster.awaitLeaderOf(3);
    assertThat(log())
        .doesNotContain("damaged")
        .contains("which a change of leader does not keep")
        .contains("action=cluster-transfer result=done", "action=cluster-remove result=refused");
  }

  private void spillANonPersistentMessage(String url) throws Exception {
    try (Connection connection = connect(url)) {
      Session session = connection.createSession();
      var producer = session.createProducer(session.createQueue("spilled"));
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      producer.send(session.createTextMessage("x".repeat(1 << 20)));
    }
  }

  private void checkWhatAFollowerAnswers(String follower, String leader) throws Exception {
    String hint = "The leader is %s, at %s.".formatted(leader, cluster.layout.urlOf(leader));
    assertThatThrownBy(() -> connect(cluster.layout.urlOf(follower))).hasMessageContaining(hint);
    assertEnds(cluster.run("ops", follower, "admin", "queues"), 0, "");
    assertEnds(cluster.run("ops", follower, "cluster", "transfer", "z"), 1, "has no node 'z'");
    assertEnds(
        cluster.run("ops", follower, "cluster", "add", "d=192.0.2.1:1"), 2, "Beyond loopback");

    browseAt(follower, "eye");
    assertThat(get("/health/ready").json().get("role").asText()).isEqualTo("FOLLOWER");
    assertThat(get("/health").response().statusCode()).isEqualTo(503);
    assertThat(get("/api/cluster").json().get("leader").asText()).isEqualTo(leader);
    // While a heartbeat is late, it names no leader.
    eventually().untilAsserted(() -> get("/api/overview").isRefused(503, hint));
    assertThat(get("/metrics").response().body())
        .contains("spillway_cluster_leader 0", "spillway_cluster_has_leader 1", "spillway_active 0")
        .contains("spillway_cluster_member_up{member=\"" + leader + "\"} 1")
        .doesNotContain("spillway_healthy");
    browseAt(leader, "eye");
    assertThat(get("/health").json().get("role").asText()).isEqualTo("LEADER");
    assertThat(get("/metrics").response().body())
        .contains("spillway_cluster_leader 1", "spillway_healthy 1");
  }

  @Test
  @Tag("slow")
  void aRefusedTransferNamesItsOwnRightWhenTheUrlListsEveryNode() {
    cluster.startAll();

    assertEnds(
        InProcess.run("cluster", "transfer", "--url", cluster.layout.url()),
        1,
        "lacks the right 'manage'");
  }

  private void checkRights(String node) throws Exception {
    assertEnds(cluster.run("eye", node, "cluster", "status"), 0, "follower");
    assertEnds(cluster.run("eye", node, "cluster", "transfer"), 1, "lacks the right 'manage'");
    assertEnds(cluster.run("eye", node, "cluster", "remove", "c"), 1, "lacks the right 'manage'");
    assertEnds(
        cluster.run("eye", node, "cluster", "add", "d=127.0.0.1:1"), 1, "lacks the right 'manage'");
    assertEnds(cluster.run("nobody", node, "cluster", "status"), 1, "password");
    assertEnds(
        InProcess.run("cluster", "status", "--url", cluster.layout.urlOf(node)),
        1,
        "lacks the right 'view' or");
    browseAt(node, "");
    get("/api/cluster").isRefused(401, "lacks the right 'view' or");
    get("/metrics").isRefused(401, "lacks the right 'view' or");
  }

  @Test
  @Tag("slow")
  void aSingleBrokersStoreBecomesAClustersAndOutlivesAMajority() throws Exception {
    Map<String, String> single = Map.of("dataDir", directory.resolve("b").toString());
    try (var broker = BrokerListener.start("vm://single?port=0&journalFileSize=1MB", single);
        Connection connection = connect(broker.url())) {
      send(connection.createSession(), "q", "single");
    }
    assertEnds(cluster.offline("init", "b"), 0, "Its store becomes the cluster's");
    cluster.startAll();
    try (Connection connection = connect(cluster.layout.url())) {
      send(connection.createSession(), "q", "clustered");
    }
    Path backup = directory.resolve("backup");
    assertEnds(cluster.run("ops", "a", "admin", "backup", backup.toString()), 0, "");
    try (var broker =
        BrokerListener.start("vm://restored?port=0", Map.of("dataDir", backup.toString()))) {
      assertThat(drainAt(broker.url(), "q")).containsExactly("single", "clustered");
    }

    cluster.awaitLeaderOf(3);
    cluster.stopAllBut("a");
    eventually().until(() -> cluster.admin().status().leader().isEmpty());
    assertEnds(cluster.run("eye", "a", "cluster", "status"), 3, "has no leader");
    cluster.stop("a");
    String[] members = cluster.settingsOf("a").get("cluster.members").split(", ");
    cluster.settingsOf("a").put("cluster.members", members[0]);
    assertEnds(cluster.offline("recover", "a", "--accept-loss"), 0, "new cluster");
    cluster.start("a");
    cluster.awaitLeaderOf(1);

    cluster.settingsOf("b").put("cluster.members", members[0] + "," + members[1]);
    cluster.settingsOf("b").put("dataDir", directory.resolve("new-b").toString());
    assertEnds(cluster.offline("init", "b"), 0, "is initialised");
    cluster.start("b");
    assertEnds(cluster.run("ops", "a", "cluster", "add", members[1]), 0, "Added");
    assertEnds(cluster.run("ops", "b", "cluster", "remove", "a"), 0, "Removed");

    eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.admin().status().members())
                    .map(NodeInfo::name)
                    .containsExactly("b"));
    assertThat(drainAt(cluster.layout.url(), "q")).containsExactly("single", "clustered");
  }

  @Test
  @Tag("slow")
  void theDemonstrationKillsTheLeaderAndLosesNothing() throws Exception {
    Spillway demo = closeLater(Spillway.start(directory, "cluster", "demo", "--count", 200));

    assertThat(demo.exits(0).out())
        .contains("Killed the leader", "unreachable", "Nothing was lost.");
  }

  /** Sends numbers, each once, until it is stopped. */
  private static final class Sender {
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final Future<?> task;

    Sender(Connection connection, String queue) {
      task =
          inAnotherThread(
              () -> {
                try (connection) {
                  Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                  var producer = session.createProducer(session.createQueue(queue));
                  while (!stopping.get()) {
                    producer.send(session.createTextMessage(String.valueOf(sent.get())));
                    sent.incrementAndGet();
                  }
                }
                return null;
              });
    }

    void awaitMore() {
      int wanted = sent.get() + 10;
      eventually().until(() -> sent.get() >= wanted || task.isDone());
    }

    List<String> stop() throws Exception {
      stopping.set(true);
      task.get();
      return numbers(0, sent.get());
    }
  }
}
