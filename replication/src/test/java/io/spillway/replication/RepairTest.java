package io.spillway.replication;

import static io.spillway.replication.TestCluster.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.replication.TestCluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that has lost its copy, or part of it, gets it back. The tests share one cluster. */
@Tag("slow")
class RepairTest {
  private static final String RAFT_LOG = "cluster/raft/.*/log_.*";
  private static final String SEGMENTS = "journal/.*\\.log";

  private static TestCluster cluster;

  @BeforeAll
  static void form(@TempDir Path root) {
    cluster = TestCluster.formed(root);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static List<String> sendBacklog(String queue) {
    TestClient client = cluster.client();
    List<String> sent = new ArrayList<>(client.send(queue, "small", 600, 1000));
    sent.addAll(client.send(queue, "large", 2, 200_000));
    cluster.awaitSettled();
    return sent;
  }

  @Test
  void aWipedNodeCatchesUpUnderTrafficWithANewId() {
    List<String> sent = sendBacklog("wiped");
    Node wiped = cluster.followers().get(0).stop();
    String oldId = wiped.identity().id();

    wiped.wipe().init().start();
    TestClient client = cluster.client();
    var rounds = new AtomicInteger();
    awaitThat(
        "it to join",
        () -> {
          sent.addAll(client.send("wiped", "during" + rounds.incrementAndGet() + "-", 10, 1000));
          return wiped.isTakingPart();
        });

    assertThat(wiped.identity().id()).isNotEqualTo(oldId);
    assertThat(wiped.files().matching("bodies/.*")).hasSizeGreaterThanOrEqualTo(2);
    assertThat(cluster.transferTo(wiped).drain("wiped")).isEqualTo(sent);
  }

  @Test
  void aWipedNodeDoesNotHelpAStaleOneToBeElected() {
    cluster.awaitSettled();
    Node leader = cluster.leader();
    Node wiped = cluster.followers().get(0);
    Node stale = cluster.followers().get(1).stop();
    List<String> sent = cluster.client().send("acknowledged", "m", 10, 100);
    wiped.stop().wipe();
    leader.stop();

    wiped.init().start();
    stale.start();
    awaitThat("an election", () -> stale.role() == NodeStatus.Role.CANDIDATE);
    Awaitility.await()
        .during(Duration.ofSeconds(3))
        .until(() -> stale.node.status().leader() == null);

    leader.start();
    cluster.awaitSettled();
    assertThat(cluster.client().drain("acknowledged")).isEqualTo(sent);
  }

  @Test
  void aDeadNodeFillsNoDiskAndCopiesTheStoreWhenItReturns() {
    cluster.awaitSettled();
    Node absent = cluster.followers().get(0).stop();
    NodeIdentity before = absent.identity();
    TestClient client = cluster.client();
    List<String> kept = client.send("absent", "kept", 100, 1000);
    for (int round = 0; round < 10; round++) {
      client.send("passing", "m", 20, 50_000);
      client.drain("passing");
    }
    awaitThat("the log to be purged", () -> cluster.leader().files().bytes(RAFT_LOG) < 3 << 20);

    assertThat(cluster.transferTo(absent.start()).drain("absent")).isEqualTo(kept);
    assertThat(absent.identity().id()).isEqualTo(before.id());
    assertThat(absent.identity().journalId()).isNotEqualTo(before.journalId());
  }

  @Test
  void aDamagedJournalIsFoundAndReplacedThoughNobodyReadsIt() throws IOException {
    List<String> sent = sendBacklog("journal");
    Node damaged = cluster.followers().get(0).stop();
    long journalId = damaged.identity().journalId();
    TestFiles.flipByte(fullSegmentOf(damaged), 5000);

    damaged.start();

    awaitThat("a new copy", () -> damaged.identity().journalId() != journalId);
    assertThat(cluster.transferTo(damaged).drain("journal")).isEqualTo(sent);
  }

  @Test
  void aNodeWhoseCopyIsAheadOfItsOwnLogRejoinsTheSameLeader() {
    cluster.awaitSettled();
    Node damaged = cluster.followers().get(0).stop();
    damaged.files().matching(SEGMENTS).forEach(TestFiles::delete);
    long stoppedAt = cluster.leader().node.localStatus().committedIndex();
    List<String> sent = cluster.client().send("ahead", "m", 5, 100);
    awaitThat(
        "the leader to move on",
        () -> cluster.leader().node.localStatus().committedIndex() > stoppedAt + 8);

    damaged.start();
    cluster.awaitSettled();
    List<String> later = cluster.client().send("later", "m", 5, 100);

    TestClient client = cluster.transferTo(damaged);
    assertThat(client.drain("ahead")).isEqualTo(sent);
    assertThat(client.drain("later")).isEqualTo(later);
  }

  /** Returns the last segment that is mostly filled and has another after it. */
  private static Path fullSegmentOf(Node node) {
    List<Path> segments = node.files().matching(SEGMENTS);
    return segments.get(segments.size() - 2);
  }

  @Test
  void damageInTheNodeThatIsCopiedDoesNotSpread() throws IOException {
    List<String> sent = sendBacklog("source");
    Node source = cluster.leader();
    long journalId = source.identity().journalId();
    Node wiped = cluster.followers().get(0).stop();
    TestFiles.flipByte(fullSegmentOf(source), 5000);

    wiped.wipe().init().start();

    awaitThat("the source to repair itself too", () -> source.identity().journalId() != journalId);
    assertThat(cluster.transferTo(wiped).drain("source")).isEqualTo(sent);
  }

  @Test
  void aNodeWithADamagedRaftLogGivesUpItsId() throws IOException {
    List<String> sent = sendBacklog("raft");
    Node damaged = cluster.followers().get(0).stop();
    String oldId = damaged.identity().id();
    TestFiles.flipByte(damaged.files().matching("cluster/raft/.*/log_inprogress.*").get(0), 30);

    assertThat(cluster.transferTo(damaged.start()).drain("raft")).isEqualTo(sent);
    assertThat(damaged.identity().id()).isNotEqualTo(oldId);
  }

  @Test
  void aTornEntryADamagedBodyAndADamagedIdentityNeedNoCopy() throws IOException {
    sendBacklog("mended");
    Node node = cluster.followers().get(0);
    Path body = node.directory.resolve(newestBodyOf(cluster.leader()));
    awaitThat("the follower to have the body", () -> Files.exists(body));
    NodeIdentity before = node.stop().identity();
    Path log = node.files().matching("cluster/raft/.*/log_inprogress.*").get(0);
    Files.write(log, Arrays.copyOfRange(Files.readAllBytes(log), 8, 14), StandardOpenOption.APPEND);
    TestFiles.flipByte(node.directory.resolve("cluster/node"), 20);
    byte[] sound = Files.readAllBytes(body);
    TestFiles.flipByte(body, 100_000);

    node.start();

    awaitThat("the body to be replaced", () -> Arrays.equals(Files.readAllBytes(body), sound));
    cluster.awaitSettled();
    assertThat(node.identity()).isEqualTo(before);
    cluster.client().drain("mended");
  }

  private static Path newestBodyOf(Node node) {
    return node.directory.relativize(
        node.files().matching("bodies/.*").stream()
            .max(Comparator.comparing(path -> path.toFile().lastModified()))
            .orElseThrow());
  }
}
