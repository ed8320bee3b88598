package io.spillway.replication;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.Broker;
import io.spillway.broker.log.ClusterRole;
import io.spillway.broker.log.CommitLog;
import io.spillway.broker.log.LocalCommitLog;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.MessageStore;
import io.spillway.store.Replicator;
import io.spillway.store.body.BodyStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of a node as leader: its broker, and the proposer and the lease behind it. The
 * supervisor's thread opens and ends it. Any thread may find that it is lost.
 */
final class Leadership implements ClusterRole, Proposer.Majority, BodyStore.Replicas {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

  /** Calls in flight are failed only after their sockets have gone, unless that takes this long. */
  private static final long DROP_CLIENTS_MILLIS = 500;

  private final LocalNode node;
  private final RaftNode raft;
  private final long term;
  private final BodyCopies copies;
  private final LeaderLease lease;
  private final Proposer proposer;
  private final AtomicBoolean lost = new AtomicBoolean();
  private @Nullable Broker broker;
  private volatile @Nullable Replica replica;
  private volatile @Nullable Member successor;
  private volatile boolean serving;

  Leadership(LocalNode node, RaftNode raft, long term, BodyCopies copies) {
    this.node = node;
    this.raft = raft;
    this.term = term;
    this.copies = copies;
    this.lease = new LeaderLease(node.peers()::leastElectionTimeout, System::nanoTime);
    this.proposer = new Proposer(term, this, lease, node.settings().electionTimeout());
  }

  RaftNode raft() {
    return raft;
  }

  long term() {
    return term;
  }

  BodyStore bodies() {
    return requireNonNull(replica, "The store is being opened.").bodies();
  }

  /** Opens the broker on the store that the node has kept as a follower, and hands it out. */
  void promote(ClusterNode.Observer observer) {
    Platform machine = node.platform();
    Scheduler scheduler =
        (name, step) -> machine.scheduler().start(name, () -> runUnlessEnded(step));
    broker =
        Broker.open(
            new Platform(machine.disk(), machine.clock(), scheduler, machine.secrets()),
            node.brokerSettings(),
            this);
    proposer.confirm(); // Opening may have taken long enough for another to be elected.
    observer.promoted(broker);
    serving = true;
    LOG.info("Node '{}' leads, in term {}", node.name(), term);
  }

  /** Once the term has ended, the broker's background work fails, and that is no news. */
  private long runUnlessEnded(Scheduler.Step step) {
    try {
      return step.run();
    } catch (RuntimeException e) {
      if (proposer.hasEnded()) {
        return Scheduler.UNTIL_WOKEN;
      }
      throw e;
    }
  }

  boolean isServing() {
    return serving && !lost.get();
  }

  /** Asks the supervisor to end the term in order. */
  void handOverTo(Member member) {
    successor = member;
    node.wake();
  }

  @Nullable Member successor() {
    return successor;
  }

  boolean isLost() {
    return lost.get();
  }

  /** Returns how long a write has been waiting, for a majority or for this node's own disk. */
  long stalledMillis() {
    Replica open = replica;
    return Math.max(proposer.waitingMillis(), open == null ? 0 : open.syncingMillis() / 2);
  }

  /** Stops deliveries at once, and has the supervisor close the broker as a crash would. */
  void lose(String reason) {
    lease.revoke();
    if (lost.compareAndSet(false, true) && !proposer.hasEnded()) {
      LOG.warn("Node '{}' stops leading: {}", node.name(), reason);
      CompletableFuture.delayedExecutor(DROP_CLIENTS_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(proposer::end);
      node.wake();
    }
  }

  /** Drops the clients and closes the broker, which unless the term is lost still commits. */
  void demote(ClusterNode.Observer observer) {
    serving = false;
    try {
      if (broker != null) {
        observer.demoted();
      }
    } finally {
      if (isLost()) {
        proposer.end();
      }
      Optional.ofNullable(replica).ifPresent(Replica::close);
      Optional.ofNullable(broker).ifPresent(Broker::close);
      lease.revoke();
      proposer.end();
    }
  }

  // As the broker's stores see it

  @Override
  public Replicator replicator() {
    return proposer;
  }

  @Override
  public CommitLog commitLog(MessageStore journal) {
    return new ReplicatedCommitLog(new LocalCommitLog(journal), proposer, lease);
  }

  @Override
  public void attach(MessageStore journal, BodyStore bodies) {
    var opened = new Replica(node, raft, journal, bodies, term, body -> {});
    replica = opened;
    bodies.replicateWith(this);
    opened.start();
  }

  /** Sends a body ahead, so that the log need not wait for it when its append comes. */
  @Override
  public void share(BodyPointer body) {
    keep(List.of(body), BodyPins.NO_APPEND_YET);
  }

  @Override
  public boolean restore(BodyPointer body) {
    return copies.restore(bodies(), body);
  }

  // As the proposer sees it

  @Override
  public void keep(List<BodyPointer> bodies, long append) {
    copies.requireOnMajority(raft, term, append, bodies, proposer::hasEnded);
  }

  @Override
  public void commit(LogEntry entry) throws IOException {
    raft.commit(entry);
  }

  @Override
  public void lost(Throwable cause) {
    lose(cause instanceof IOException ? "it has lost its majority." : cause.toString());
    LOG.debug("The proposer has stopped", cause);
  }
}
