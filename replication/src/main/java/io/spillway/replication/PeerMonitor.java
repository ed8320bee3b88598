package io.spillway.replication;

import io.spillway.platform.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Asks the other nodes for their reports, and acts on what cannot wait for the {@link Supervisor},
 * whose thread a stalled disk may hold. It never touches the disk itself.
 */
final class PeerMonitor implements Scheduler.Step {
  private static final long BUSY_MILLIS = 100;
  private static final long SETTLED_MILLIS = 400;

  /** After so many election timeouts, a leader that gets nothing done makes way. */
  private static final int STALL_TIMEOUTS = 4;

  /** A successor would have to open its own store too, so a new leader gets longer. */
  private static final int OPENING_TIMEOUTS = 15;

  private final LocalNode node;
  private final Admission admission;
  private final Membership membership;
  private long notIdleLeaderNanos = System.nanoTime();

  PeerMonitor(LocalNode node, Admission admission, Membership membership) {
    this.node = node;
    this.admission = admission;
    this.membership = membership;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The next step sees the answers.
  public long run() {
    node.peers().refresh(node.otherAddresses());
    try {
      admission.checkWelcome();
    } catch (ClusterException e) {
      node.halt(e);
    }
    RaftNode raft = node.raft();
    Leadership leadership = node.leadership();
    if (leadership != null) {
      watch(leadership);
    }
    if (raft != null && raft.isLeader()) {
      membership.admitReadyNodes(raft);
    }
    watchForIdleLeader(leadership == null ? raft : null);
    NodeStatus.Role role = node.status().role();
    return role == NodeStatus.Role.LEADER || role == NodeStatus.Role.FOLLOWER
        ? SETTLED_MILLIS
        : BUSY_MILLIS;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void watch(Leadership leadership) {
    RaftNode raft = leadership.raft();
    long stalled = leadership.stalledMillis();
    if (!raft.leadsIn(leadership.term())) {
      leadership.lose("it has lost its majority.");
    } else if (stalled > node.electionMillis(STALL_TIMEOUTS)) {
      // Ratis commits nothing that the leader has not synced itself.
      leadership.lose("a write has been waiting for a disk or a majority for " + stalled + " ms.");
      membership.resign(raft, leadership.term(), null);
    } else if (node.damage().isPresent() && leadership.isServing()) {
      membership.fittest(raft).ifPresent(leadership::handOverTo);
    } else if (node.isShortOfRoom() && leadership.isServing()) {
      membership.fittest(raft).filter(membership::hasRoom).ifPresent(leadership::handOverTo);
    }
  }

  /** A node may be elected while its store is being rebuilt, or has much to apply. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void watchForIdleLeader(@Nullable RaftNode raft) {
    if (raft == null || !raft.isLeader()) {
      notIdleLeaderNanos = System.nanoTime();
    } else if (Threads.millisSince(notIdleLeaderNanos) > node.electionMillis(OPENING_TIMEOUTS)) {
      long term = raft.term();
      membership.fittest(raft).ifPresent(successor -> membership.forgo(raft, term, successor));
    }
  }
}
