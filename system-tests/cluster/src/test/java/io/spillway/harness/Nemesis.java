package io.spillway.harness;

import io.spillway.harness.node.Cluster;
import io.spillway.harness.node.FaultyDisk.Trouble;
import io.spillway.harness.node.Link;
import io.spillway.harness.node.Node;
import io.spillway.harness.traffic.Traffic;
import io.spillway.harness.traffic.Witness;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;

/**
 * Injects one fault at a time into a round of traffic, and undoes it. While two nodes are well and
 * can reach each other, the traffic must go on.
 */
final class Nemesis {
  static final int ELECTION_TIMEOUT_MILLIS = 500;

  private final Cluster cluster;
  private final Traffic traffic;
  private final SplittableRandom random;
  private final Consumer<String> log;

  /** Damage is repaired from the others, so within a round only one node gets any. */
  private final Node fragile;

  /** How the network treats one node. */
  private enum Partition {
    ISOLATED,
    /** What it sends is lost. */
    UNHEARD,
    /** What is sent to it is lost. */
    DEAF,
    /** It can answer, but not ask. */
    NO_OUTGOING_CONNECTIONS,
    /** It is cut off from one of the others, and the third sees both. */
    BRIDGED
  }

  Nemesis(Cluster cluster, Traffic traffic, SplittableRandom random, Consumer<String> log) {
    this.cluster = cluster;
    this.traffic = traffic;
    this.random = random;
    this.log = log;
    this.fragile = anyOf(cluster.nodes());
  }

  void inject(Fault fault) throws Exception {
    Node leader = cluster.awaitLeader(cluster.nodes());
    Node victim = random.nextInt(4) > 0 ? leader : anyOf(cluster.allBut(leader));
    log.accept(fault + ", while " + leader + " leads");
    traffic.hurry(Duration.ofMillis(400));
    letPass(100, 300);
    switch (fault) {
      case KILL -> kill(victim);
      case PAUSE -> pause(victim);
      // Calls under way would tie up all of its threads, and so hide what it would deliver.
      case STALE_LEADER -> traffic.whileIdle(() -> deposeUnawares(leader));
      case PARTITION -> partition(victim, anyOf(List.of(Partition.values())));
      case POWER_CUT -> cutPower(victim);
      case HANDOVER -> handOver(leader);
      case FLIPPED_BYTE -> flipByte();
      case FULL_DISK -> trouble(victim, Trouble.FULL);
      case STALLED_DISK -> trouble(victim, Trouble.STALLED);
      case WIPED_DISK -> wipe();
    }
    awaitProgress();
  }

  private void kill(Node victim) throws IOException, InterruptedException {
    int way = random.nextInt(10);
    List<Node> victims =
        way == 0 ? List.of(victim, anyOf(cluster.allBut(victim))) : List.of(victim);
    log.accept("  killing " + victims);
    victims.forEach(Node::kill);
    if (way == 1) {
      victim.start();
      letPass(500, 2500);
      log.accept("  killing it again as it starts");
      victim.kill();
    } else if (way >= 7) {
      log.accept("  it stays down until the others have gone on");
      awaitProgress();
    }
    for (Node node : victims) {
      node.start();
    }
  }

  private void pause(Node victim) throws IOException, InterruptedException {
    log.accept("  pausing " + victim);
    Node.signal("STOP", List.of(victim));
    letPass(ELECTION_TIMEOUT_MILLIS / 2, 8 * ELECTION_TIMEOUT_MILLIS);
    Node.signal("CONT", List.of(victim));
  }

  /** The old leader wakes with a consumer's request in its socket, and no word of its successor. */
  private void deposeUnawares(Node leader) throws Exception {
    log.accept("  pausing " + leader + " until it has been replaced");
    try (var witness = new Witness(traffic, leader.url())) {
      witness.leaveMessages();
      Node.signal("STOP", List.of(leader));
      block(leader, Partition.ISOLATED);
      witness.consumeThemAt(Cluster.urlsOf(cluster.allBut(leader)));
      CompletableFuture<String> answer = witness.askAgain();
      letPass(50, 100);
      Node.signal("CONT", List.of(leader));
      log.accept("  it answers " + answer.get(Traffic.PATIENCE.toSeconds(), TimeUnit.SECONDS));
      heal();
    } catch (JMSException | XAException e) {
      log.accept("  the witness was interrupted: " + e);
      Node.signal("CONT", List.of(leader));
      heal();
    }
  }

  private void partition(Node victim, Partition partition) throws InterruptedException {
    log.accept("  " + victim + " is " + partition);
    block(victim, partition);
    letPass(ELECTION_TIMEOUT_MILLIS / 2, 4 * ELECTION_TIMEOUT_MILLIS);
    if (random.nextBoolean()) {
      log.accept("  it stays so until the traffic has gone on");
      awaitProgress();
    }
    heal();
  }

  private void block(Node victim, Partition partition) {
    List<Node> others = cluster.allBut(victim);
    for (Node other : partition == Partition.BRIDGED ? List.of(anyOf(others)) : others) {
      Link outgoing = victim.linkTo(other);
      Link incoming = other.linkTo(victim);
      boolean incomingWorks = partition == Partition.NO_OUTGOING_CONNECTIONS;
      if (partition != Partition.DEAF) {
        outgoing.blockRequests();
      }
      if (partition != Partition.UNHEARD) {
        outgoing.blockReplies();
      }
      if (partition != Partition.DEAF && !incomingWorks) {
        incoming.blockReplies();
      }
      if (partition != Partition.UNHEARD && !incomingWorks) {
        incoming.blockRequests();
      }
    }
  }

  private void heal() {
    boolean reset = random.nextInt(4) == 0;
    log.accept(reset ? "  healing, with every connection reset" : "  healing");
    for (Node from : cluster.nodes()) {
      for (Node to : cluster.allBut(from)) {
        if (reset) {
          from.linkTo(to).reset();
        }
        from.linkTo(to).heal();
      }
    }
  }

  /** Half the time one node comes back late, so that the other two must have everything. */
  private void cutPower(Node late) throws IOException {
    Node.signal("STOP", cluster.nodes());
    for (Node node : cluster.nodes()) {
      node.kill();
      log.accept("  " + node + " had " + node.disk().cutPower(random) + " unsynced writes");
    }
    for (Node node : cluster.allBut(late)) {
      node.start();
    }
    if (random.nextBoolean()) {
      log.accept("  " + late + " stays down until the others have gone on");
      awaitProgress();
    }
    late.start();
  }

  private void handOver(Node leader) throws IOException, InterruptedException {
    if (random.nextBoolean()) {
      Node successor = anyOf(cluster.allBut(leader));
      log.accept("  transferring to " + successor);
      cluster.transferTo(successor);
    } else {
      log.accept("  stopping " + leader + " with SIGTERM");
      leader.stop();
      leader.start();
    }
  }

  private void flipByte() throws Exception {
    cluster.awaitCaughtUp();
    fragile.kill();
    log.accept("  flipping " + fragile.disk().flipByte(random) + " on " + fragile);
    fragile.start();
    cluster.awaitCaughtUp();
    // Damage may come to light only later. Until it is repaired, a second fault is one too many.
    traffic.whileIdle(cluster::awaitEqualReplicas);
    cluster.awaitCaughtUp();
  }

  private void wipe() throws IOException {
    cluster.awaitCaughtUp();
    log.accept("  wiping " + fragile);
    fragile.kill();
    fragile.disk().wipe();
    fragile.init();
    fragile.start();
    cluster.awaitCaughtUp();
  }

  /** A node may halt when its disk fails, and is then started again. */
  private void trouble(Node victim, Trouble trouble) throws IOException, InterruptedException {
    cluster.awaitCaughtUp();
    log.accept("  the disk of " + victim + " is " + trouble);
    victim.disk().begin(trouble);
    traffic.hurry(Duration.ofMillis(400));
    letPass(2 * ELECTION_TIMEOUT_MILLIS, 4 * ELECTION_TIMEOUT_MILLIS);
    traffic.awaitProgress(() -> {});
    victim.disk().end(trouble);
    cluster.awaitCaughtUpOrHalted(victim);
    if (victim.hasHalted()) {
      log.accept("  it has halted");
      victim.start();
    }
  }

  private void awaitProgress() {
    traffic.awaitProgress(cluster::checkNoneHasHalted);
  }

  /** The length of a fault is part of the fault, and no wait for a condition. */
  private void letPass(int leastMillis, int mostMillis) throws InterruptedException {
    Thread.sleep(random.nextInt(leastMillis, mostMillis));
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
