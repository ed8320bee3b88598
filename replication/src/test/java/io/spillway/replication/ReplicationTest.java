package io.spillway.replication;

import static io.spillway.replication.TestClient.labels;
import static io.spillway.replication.TestClient.message;
import static io.spillway.replication.TestCluster.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueRef;
import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.replication.TestCluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the next leader finds. The tests share one cluster, and each leaves it whole. */
@Tag("slow")
class ReplicationTest {
  private static final String BODIES = "bodies/.*";

  private static TestCluster cluster;
  private static Path root;

  @BeforeAll
  static void form(@TempDir Path directory) throws IOException {
    root = directory;
    cluster = new TestCluster(root, "a b c", "largeTransactionMessages=100");
    for (String name : List.of("a", "b", "c")) {
      cluster
          .node(name)
          .set("ioManager.bulk.dir", Files.createDirectory(root.resolve("bulk-" + name)).toString())
          .set("destination.bulk.ioManager", "bulk");
    }
    cluster.form();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static TestClient failOver() {
    return cluster.transferTo(cluster.followers().get(0));
  }

  @Test
  void aFollowerHasCaughtUpOnlyOnceItHasAppliedWhatItMissed() {
    TestCluster.Node late = cluster.followers().get(0).stop();
    TestClient client = cluster.client();
    for (int entry = 0; entry < 500; entry++) {
      client.send("missed", "entry", 1, 10);
    }
    long committed = cluster.leader().node.localStatus().committedIndex();

    late.start();
    TestCluster.awaitThat("the follower to catch up", () -> late.node.hasCaughtUp());

    assertThat(late.node.localStatus().appliedIndex()).isGreaterThanOrEqualTo(committed);
    cluster.awaitSettled();
  }

  @Test
  void theNextLeaderHasWhatWasSentAndNotWhatWasAcknowledged() {
    TestClient client = cluster.client();
    client.send("plain", "gone", 50, 100);
    assertThat(client.drain("plain")).hasSize(50);
    List<String> kept = client.send("plain", "kept", 1000, 1000);
    String storeId = cluster.leader().broker.storeId();

    assertThat(failOver().drain("plain")).isEqualTo(kept);
    assertThat(failOver().drain("plain")).isEmpty();
    assertThat(cluster.followers())
        .allSatisfy(node -> assertThat(node.node.storeId()).contains(storeId));
  }

  @Test
  void subscriptionsCountsPausesBranchesIdsAndTheLedgerFollowTheLeader() throws XAException {
    TestClient client = cluster.client();
    var subscription = new ConsumerSpec(Address.topic("news"), null, false, "all", true, true);
    client.session.openConsumer(subscription, () -> {}).close();
    client.send(message(Address.topic("news"), "published", 10));
    client.send("counted", "tried", 1, 10);
    try (ConsumerLink consumer = client.consumer("counted")) {
      client.session.release(consumer.ask(), true);
    }
    client.send("paused", "held", 1, 10);
    cluster.leader().broker.admin().pause(QueueRef.named("paused"));
    MessageBuilder once =
        message(Address.queue("unique"), "once", 10).properties(Map.of("_AMQ_DUPL_ID", "1"));
    client.send(once);
    var xid = new BranchId(1, new byte[] {1}, new byte[] {2});
    client.session.startBranch(xid, XAResource.TMNOFLAGS, 0);
    client.send("branch", "prepared", 3, 10);
    client.session.endBranch(xid, XAResource.TMSUCCESS);
    client.link.xa().prepare(xid);
    UUID ledgerId = UUID.randomUUID();
    HostSession recorded = client.link.openSession(SessionLink.Mode.TRANSACTED, ledgerId);
    recorded.send(
        Address.queue("ledger"), message(Address.queue("ledger"), "recorded", 10).build());
    recorded.commit(7).await();

    TestClient next = failOver();

    assertThat(next.drain(next.session.openConsumer(subscription, () -> {})))
        .containsExactly("published");
    // The recorded delivery, one that the old leader may have made since, and this one.
    assertThat(next.consumer("counted").ask().deliveryCount()).isEqualTo(3);
    assertThat(cluster.leader().broker.admin().queue(QueueRef.named("paused")).paused()).isTrue();
    next.send(once);
    assertThat(next.drain("unique")).containsExactly("once");
    assertThat(next.link.xa().recover()).containsExactly(xid);
    next.link.xa().commit(xid, false);
    assertThat(next.drain("branch")).isEqualTo(labels("prepared", 3));
    assertThat(next.link.openSession(SessionLink.Mode.TRANSACTED, ledgerId).progress().done())
        .isEqualTo(7);
  }

  @Test
  void aLargeTransactionIsCommittedWholeOrNotAtAll() {
    TestClient client = cluster.client();
    SessionLink committed = client.link.openSession(SessionLink.Mode.TRANSACTED);
    SessionLink open = client.link.openSession(SessionLink.Mode.TRANSACTED);
    Address queue = Address.queue("large");
    for (String label : labels("in", 1500)) {
      committed.send(queue, message(queue, label, 100).build());
      open.send(queue, message(queue, "never", 100).build());
    }
    committed.commit(0).await();
    try (ConsumerLink consumer = client.consumer("large")) {
      client.session.acknowledge(consumer.ask(), SessionLink.Acknowledgement.EXPLICIT).await();
    }

    assertThat(failOver().drain("large")).isEqualTo(labels("in", 1500).subList(1, 1500));
  }

  @Test
  void anAppendThatIsLongerThanAnyEntryDoesNotDeposeTheLeader() {
    Node leader = cluster.leader();
    long term = leader.node.localStatus().term();
    String property = "x".repeat(5 << 20);
    cluster
        .client()
        .send(message(Address.queue("long"), "long", 10).properties(Map.of("filler", property)));

    assertThat(leader.node.localStatus().term()).isEqualTo(term);
    assertThat(property.equals(failOver().consumer("long").ask().message().property("filler")))
        .isTrue();
  }

  @Test
  void aBodyIsOnAMajorityBeforeItsSendReturnsAndGoesFromAllWhenItIsConsumed() {
    List<TestFiles> volumes =
        Stream.of("a", "b", "c").map(name -> new TestFiles(root.resolve("bulk-" + name))).toList();
    List<String> sent = cluster.client().send("bulk", "body", 3, 700_000);
    for (Path file :
        new TestFiles(root.resolve("bulk-" + cluster.leader().name)).matching(BODIES)) {
      assertThat(volumes)
          .filteredOn(
              volume -> Files.exists(volume.root().resolve("bodies").resolve(file.getFileName())))
          .hasSizeGreaterThan(1);
    }
    awaitThat(
        "every node to have them",
        () -> volumes.stream().allMatch(volume -> volume.matching(BODIES).size() == 3));

    assertThat(failOver().drain("bulk")).isEqualTo(sent);
    awaitThat(
        "every node to delete them",
        () -> volumes.stream().allMatch(volume -> volume.matching(BODIES).isEmpty()));
  }

  private static void awaitNoBodies(Node node) {
    awaitThat("the bodies of other tests to go", () -> node.files().matching(BODIES).isEmpty());
  }

  @Test
  void aLeaderReplacesADamagedBodyAsItIsRead() throws IOException {
    awaitNoBodies(cluster.leader());
    List<String> sent = cluster.client().send("damaged", "body", 1, 300_000);
    TestFiles.flipByte(cluster.leader().files().matching(BODIES).get(0), 200_000);

    assertThat(cluster.client().drain("damaged")).isEqualTo(sent);
  }

  @Test
  void aLeaderReplacesADamagedBodyFromANodeThatHasOnlyJustReturned() throws IOException {
    cluster.awaitSettled();
    Node leader = cluster.leader();
    Node returning = cluster.followers().get(0);
    Node lacking = cluster.followers().get(1);
    TestClient client = cluster.client();
    awaitNoBodies(leader);
    returning.stop();
    assertThat(leader.node.status().members())
        .anyMatch(member -> member.role() == NodeStatus.Role.UNREACHABLE);
    lacking.disk.stall();
    returning.start();
    try {
      List<String> sent = client.send("returned", "body", 1, 300_000);
      TestFiles.flipByte(leader.files().matching(BODIES).get(0), 200_000);

      assertThat(client.drain("returned")).isEqualTo(sent);
    } finally {
      lacking.disk.heal();
    }
  }

  @Test
  void aLeaderThatIsStoppedHandsOverAndFlagsNothingThatItHadNotDelivered() {
    TestClient client = cluster.client();
    client.send("handed", "m", 5, 10);
    client
        .session
        .acknowledge(client.consumer("handed").ask(), SessionLink.Acknowledgement.EXPLICIT)
        .await();
    cluster.awaitSettled();
    Node old = cluster.leader().stop();

    Delivery next = cluster.client().consumer("handed").ask();

    assertThat(next.message().correlationId()).isEqualTo("m1");
    assertThat(next.redelivered()).isFalse();
    old.start();
    cluster.awaitSettled();
  }

  /** A connection that is being closed on another thread leaves no more trace than this release. */
  @Test
  void aLeaderThatHandsOverFlagsAllThatItHadDelivered() {
    TestClient client = cluster.client();
    client.send("returning", "m", 1, 10);
    client.session.release(client.consumer("returning").ask(), false);
    cluster.awaitSettled();
    Node old = cluster.leader().stop();

    assertThat(cluster.client().consumer("returning").ask().redelivered()).isTrue();
    old.start();
    cluster.awaitSettled();
  }

  @Test
  void aLeaderWithoutAMajorityNeitherAcceptsNorDeliversNorAnswers() {
    TestClient client = cluster.client();
    client.send("alone", "m", 3, 10);
    ConsumerLink consumer = client.consumer("alone");
    consumer.ask(); // From here on the delivery horizon needs no write.
    Node leader = cluster.leader();
    List<Node> followers = cluster.followers();
    followers.forEach(Node::stop);

    assertThatThrownBy(() -> client.send(message(Address.queue("unknown"), "m", 10)))
        .isInstanceOf(BrokerException.class);
    assertThatThrownBy(() -> client.link.xa().recover())
        .isInstanceOfAny(XAException.class, BrokerException.class);
    assertThat(leader.role()).isNotEqualTo(NodeStatus.Role.LEADER);

    followers.forEach(Node::start);
    cluster.awaitSettled();
    assertThat(cluster.client().drain("alone")).isEqualTo(labels("m", 3));
  }

  @Test
  void aLeaderWhoseDiskStallsMakesWay() {
    Node stalled = cluster.leader();
    TestClient client = cluster.client();
    List<String> sent = client.send("stalled", "m", 10, 100);
    stalled.disk.stall();
    CompletableFuture<?> blocked =
        CompletableFuture.runAsync(() -> client.send("filler", "m", 20, 50_000));

    awaitThat("another leader", () -> cluster.leader() != stalled);

    assertThat(cluster.client().drain("stalled")).isEqualTo(sent);
    stalled.disk.heal();
    assertThatThrownBy(blocked::join).hasCauseInstanceOf(BrokerException.class);
    cluster.awaitSettled();
  }

  @Test
  void aLeaderThatIsShortOfDiskHandsOverToANodeWithRoom() {
    Node full = cluster.leader();
    full.disk.setUsableBytes(5 << 20);

    awaitThat("another leader", () -> cluster.leader() != full);

    full.disk.heal();
    cluster.awaitSettled();
  }

  @Test
  void aFollowerThatCannotApplyAnEntryHaltsAndLosesNothing() {
    Node failing = cluster.followers().get(0);
    failing.disk.failWrites();
    List<String> sent = cluster.client().send("halted", "m", 100, 1000);

    assertThat(failing.awaitStop()).containsAnyOf("No space left", "cannot be written");

    assertThat(cluster.transferTo(failing.stop().start()).drain("halted")).isEqualTo(sent);
  }
}
