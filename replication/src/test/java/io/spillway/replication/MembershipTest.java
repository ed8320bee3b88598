package io.spillway.replication;

import static io.spillway.replication.TestCluster.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.Broker;
import io.spillway.config.ClusterMember;
import io.spillway.platform.Platform;
import io.spillway.replication.TestCluster.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class MembershipTest {
  @TempDir Path root;

  @Test
  void aSingleBrokersStoreBecomesTheClustersAndNodesComeAndGo() {
    try (var cluster = new TestCluster(root, "a b c")) {
      List<String> sent = new ArrayList<>();
      try (Broker single = Broker.open(Platform.system(), cluster.node("b").brokerSettings())) {
        sent.addAll(new TestClient(single).send("q", "small", 300, 1000));
        sent.addAll(new TestClient(single).send("q", "large", 1, 200_000));
      }
      cluster.form();
      Node first = cluster.leader();
      Node added = cluster.declare("d").set("cluster.members", cluster.memberList()).init();
      assertThatThrownBy(() -> first.node.add(cluster.node("a").member()))
          .hasMessageContaining("is a member already");
      assertThatThrownBy(() -> first.node.add(new ClusterMember("e", "192.0.2.1", 1)))
          .hasMessageContaining("cluster.keyStore");
      assertThatThrownBy(() -> first.node.remove("z"))
          .hasMessageContaining("There is no member 'z'");

      added.start();
      cluster.followers().get(0).node.add(added.member());
      cluster.awaitSettled();
      added.node.remove(first.name);

      assertThat(first.awaitStop()).contains("has been removed");
      assertThat(cluster.transferTo(added).drain("q")).isEqualTo(sent);
      assertThat(added.node.status().members())
          .extracting(NodeStatus::name)
          .hasSize(3)
          .doesNotContain(first.name);
    }
  }

  @Test
  void oneNodesCopyBeginsANewClusterWhichRefusesTheOldNodes() throws IOException {
    try (var cluster = TestCluster.formed(root)) {
      List<String> sent = cluster.client().send("q", "m", 100, 1000);
      cluster.awaitSettled();
      Node survivor = cluster.followers().get(0);
      Node wiped = cluster.followers().get(1);
      Node old = cluster.leader();
      cluster.close();

      ClusterNode.recover(Platform.system(), survivor.brokerSettings(), survivor.clusterSettings());
      String members = survivor.member() + "," + wiped.member();
      survivor.set("cluster.members", members).start();
      wiped.set("cluster.members", members).wipe().init().start();
      cluster.awaitSettled();

      assertThat(cluster.transferTo(wiped).drain("q")).isEqualTo(sent);
      Map<Path, ByteBuffer> before = old.files().contents();
      assertThat(old.start().awaitStop()).contains("belongs to cluster");
      assertThat(old.files().contents()).isEqualTo(before);
    }
  }

  @Test
  void aNodeWhoseMemberListDisagreesStopsAndTheOthersWait() throws IOException {
    try (var cluster = new TestCluster(root, "a b c")) {
      Node odd =
          cluster.node("a").set("cluster.members", cluster.memberList().replace("c=", "x=")).init();
      Map<Path, ByteBuffer> before = odd.files().contents();
      cluster.node("b").init().start();
      cluster.node("c").init().start();

      assertThat(odd.start().awaitStop()).contains("The member lists disagree");
      assertThat(odd.files().contents()).isEqualTo(before);
      awaitThat(
          "b to say so",
          () -> cluster.node("b").node.localStatus().detail().startsWith("Waiting for a to start"));

      odd.stop().set("cluster.members", cluster.memberList()).start();
      cluster.awaitSettled();
      odd.stop().set("cluster.members", cluster.memberList().replace("c=", "x="));
      assertThat(odd.start().awaitStop()).contains("Correct the setting");
    }
  }

  @Test
  void twoNodesThatEachBringAStoreAreRefused() {
    try (var cluster = new TestCluster(root, "a b")) {
      List<Node> nodes = List.of(cluster.node("a"), cluster.node("b"));
      for (Node node : nodes) {
        Broker.open(Platform.system(), node.brokerSettings()).close();
        node.init().start();
      }

      // The first to see the other stops, and may be gone before it has been seen itself.
      awaitThat("a node to stop", () -> nodes.stream().anyMatch(node -> node.stopCause != null));
      assertThat(nodes)
          .allMatch(node -> node.identity().stage() == NodeIdentity.Stage.BLANK)
          .filteredOn(node -> node.stopCause != null)
          .allMatch(node -> node.awaitStop().contains("a cluster can begin with only one"));
    }
  }

  @Test
  void aDirectoryServesOnlyTheNodeThatItWasInitialisedFor() {
    try (var cluster = new TestCluster(root, "a b")) {
      Node node = cluster.node("a");
      assertThatThrownBy(node::start).hasMessageContaining("has not been initialised");
      assertThat(node.directory).doesNotExist();

      node.init();

      assertThatThrownBy(node::init).hasMessageContaining("has been initialised already");
      assertThatThrownBy(() -> Broker.open(Platform.system(), node.brokerSettings()))
          .hasMessageContaining("belongs to a node of a cluster");
      assertThatThrownBy(node.set("cluster.node", "b")::start)
          .hasMessageContaining("belongs to node 'a'");
    }
  }

  @Test
  void nodesSpeakMutualTlsAndOneWithAWrongCertificateStops() throws Exception {
    List<Process> tools =
        List.of(
            keytool("ours", "ip:127.0.0.1"),
            keytool("theirs", "ip:127.0.0.1"),
            keytool("misnamed", "dns:elsewhere.invalid"));
    for (Process tool : tools) {
      assertThat(tool.waitFor()).isZero();
    }
    try (var cluster = new TestCluster(root, "a b c")) {
      Stream.of("a", "b", "c").forEach(name -> useStores(cluster.node(name), "ours", "ours"));
      List<String> sent = cluster.form().client().send("q", "m", 1, 200_000);
      Node node = cluster.followers().get(0).stop();
      Map<Path, ByteBuffer> before = node.files().contents();

      assertThatThrownBy(useStores(node, "theirs", "ours")::start)
          .hasMessageContaining("would refuse the certificate");
      assertThatThrownBy(useStores(node, "misnamed", "misnamed")::start)
          .hasMessageContaining("would refuse the certificate");
      assertThat(useStores(node, "theirs", "theirs").start().awaitStop())
          .contains("TLS with the other nodes fails");
      assertThat(node.stop().files().contents()).isEqualTo(before);

      assertThat(cluster.transferTo(useStores(node, "ours", "ours").start()).drain("q"))
          .isEqualTo(sent);
    }
  }

  private Node useStores(Node node, String keys, String trust) {
    node.set("cluster.keyStore", root.resolve(keys + ".p12").toString())
        .set("cluster.keyStorePassword", "secret");
    return node.set("cluster.trustStore", root.resolve(trust + ".p12").toString())
        .set("cluster.trustStorePassword", "secret");
  }

  private Process keytool(String name, String subjectAlternativeName) throws IOException {
    String options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -storepass secret -keystore %1$s.p12 -dname CN=%1$s -ext san=%2$s"
            .formatted(name, subjectAlternativeName);
    List<String> command = new ArrayList<>(List.of(options.split(" ")));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    return new ProcessBuilder(command).directory(root.toFile()).start();
  }
}
