package io.spillway.replication;

import static java.util.Objects.requireNonNullElse;

import io.spillway.broker.log.ClusterRole;
import io.spillway.broker.storage.Storage;
import io.spillway.config.ClusterMember;
import io.spillway.platform.Scheduler;
import io.spillway.replication.NodeIdentity.Stage;
import io.spillway.store.MessageStore;
import io.spillway.store.body.BodyStore;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a node, on one thread.
 *
 * <pre>
 * blank --found--&gt; FOLLOW &lt;--elected, deposed--&gt; LEAD
 *   |               ^  |                           |
 *   \--join--&gt; COPY-/  \--damaged or too far behind-+--&gt; COPY
 * </pre>
 *
 * Ratis runs while the node follows or leads. At other times a plain server answers on its port.
 */
final class Supervisor implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);

  /** Damage may hold up reclaim, so it cannot be left for good. */
  private static final long MAX_DAMAGED_MILLIS = TimeUnit.MINUTES.toMillis(10);

  private final LocalNode node;
  private final NodeFiles files;
  private final ClusterNode.Observer observer;
  private final Admission admission;
  private final Membership membership;
  private final BodyCopies copies;
  private final BodyBackfill backfill;
  private final Scrubber scrubber;
  private final PeerService service;
  private final Scheduler.Worker monitor;
  private @Nullable Server plainServer;

  Supervisor(LocalNode node, ClusterNode.Observer observer) {
    this.node = node;
    this.files = node.files();
    this.observer = observer;
    this.admission = new Admission(node);
    this.membership = new Membership(node);
    this.copies = new BodyCopies(node);
    this.backfill = new BodyBackfill(node, copies);
    this.scrubber = new Scrubber(node, copies);
    this.service = new PeerService(node, membership, copies, scrubber);
    this.monitor =
        node.platform()
            .scheduler()
            .start("spillway-peers", new PeerMonitor(node, admission, membership));
  }

  PeerService service() {
    return service;
  }

  /** Takes the node's port, unless it has it. */
  void listen() {
    ClusterMember at = node.settings().listen();
    try {
      if (plainServer == null) {
        plainServer = node.tls().server(at).addService(service.definition()).build().start();
      }
    } catch (IOException e) {
      throw new ClusterException(
          "The cluster's port %s cannot be opened: %s"
              .formatted(at.address(), requireNonNullElse(e.getCause(), e).getMessage()),
          e);
    }
  }

  private void stopListening() {
    try {
      if (plainServer != null) {
        plainServer.shutdownNow().awaitTermination(10, TimeUnit.SECONDS);
        plainServer = null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Runs until the node is closed or halts, either of which it ends with an exception. */
  @Override
  public void run() {
    var startup = new Startup(node, admission);
    startup.checkWelcome();
    monitor.wake();
    startup.findCluster();
    boolean copied = false;
    while (true) {
      node.checkRunning();
      try {
        takePart(startup.prepareFiles(), copied);
      } catch (RuntimeException e) {
        copyStore(startup.reasonToCopy(e));
        copied = true;
      }
    }
  }

  private void copyStore(String reason) {
    if (!reason.isEmpty()) {
      LOG.warn("Node '{}' needs a copy of another node's store. {}", node.name(), reason);
    }
    listen();
    new StoreTransfer(node).copy();
  }

  /** Follows and leads, until something is thrown or Ratis has closed itself. */
  private void takePart(Snapshot snapshot, boolean copied) {
    stopListening();
    node.setDetail("Opening the store.");
    try (var raft = new RaftNode(node, snapshot, service.definition())) {
      node.setRaft(raft);
      backfill.checkAll(copied);
      scrubber.beginNow();
      try {
        for (long term = follow(raft); term > 0; term = follow(raft)) {
          lead(raft, term);
        }
      } finally {
        membership
            .resign(raft, raft.term(), null)
            .completeOnTimeout(null, node.electionMillis(3), TimeUnit.MILLISECONDS)
            .join();
      }
    } finally {
      node.setRaft(null);
    }
    node.checkRunning();
    LOG.warn("Raft has stopped on node '{}', and is started again", node.name());
    listen();
    Threads.sleep(node.electionMillis(1));
  }

  /** Applies the log. Returns the term in which the node is to lead, or 0 if Ratis has closed. */
  private long follow(RaftNode raft) {
    node.checkRunning();
    var role = new FollowerRole(raft);
    try (var storage = new Storage(node.platform(), files.dataDir(), node.brokerSettings(), role)) {
      Replica replica = node.requireReplica();
      long term;
      try (replica) {
        term = awaitElection(raft, replica);
      }
      replica.takeSnapshot();
      storage.sealJournal();
      return term;
    } finally {
      Optional.ofNullable(node.replica()).ifPresent(Replica::close);
    }
  }

  private final class FollowerRole implements ClusterRole {
    private final RaftNode raft;

    FollowerRole(RaftNode raft) {
      this.raft = raft;
    }

    @Override
    public void attach(MessageStore journal, BodyStore bodies) {
      bodies.replicateWith(BodyStore.Replicas.NONE);
      new Replica(node, raft, journal, bodies, Replica.FOLLOWING, backfill::check).start();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The loop sees whether the node still leads.
  private long awaitElection(RaftNode raft, Replica replica) {
    while (raft.isAlive() && !node.isClosing()) {
      check(raft, replica);
      checkUndamaged(raft);
      noteAdmission(replica);
      long term = raft.term();
      // An entry of its own term comes after all that earlier leaders may have committed.
      if (node.identity().stage() == Stage.VOTER
          && raft.leadsIn(term)
          && replica.appliedTerm() == term) {
        if (membership.claimTerm(term)) {
          return term;
        }
        membership.resign(raft, term, null);
      }
      node.pause();
    }
    raft.checkUsable();
    return 0;
  }

  private void noteAdmission(Replica replica) {
    NodeIdentity identity = node.identity();
    boolean admitted =
        identity.stage() == Stage.FOUNDING
            ? node.reached().members().size() > 1 || node.settings().members().size() == 1
            : node.reached().hasVoter(identity.id());
    if (admitted && identity.stage() != Stage.VOTER) {
      replica.takeSnapshot(); // After a restart it must not seem to have been removed.
      node.saveIdentity(identity.at(Stage.VOTER));
    }
    node.setDetail(
        switch (node.identity().stage()) {
          case FOUNDING -> "Waiting for the other members to copy the store.";
          case VOTER -> backfill.isFillingCopy() ? "Copying the body files." : "";
          default -> "Waiting for the leader to admit it.";
        });
  }

  private void lead(RaftNode raft, long term) {
    var leadership = new Leadership(node, raft, term, copies);
    node.setLeadership(leadership);
    try {
      leadership.promote(observer);
      node.setDetail("");
      while (raft.leadsIn(term)
          && !leadership.isLost()
          && leadership.successor() == null
          && !node.isClosing()) {
        check(raft, node.requireReplica());
        node.pause();
      }
      if (!raft.leadsIn(term)) {
        leadership.lose("it has lost its majority.");
      }
    } catch (RuntimeException e) {
      // Once the term is lost, everything in its broker fails, and nothing is wrong with the store.
      if (!leadership.isLost()) {
        leadership.lose(String.valueOf(e.getMessage()));
        throw e;
      }
    } finally {
      endTerm(leadership);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The store is opened again meanwhile.
  private void endTerm(Leadership leadership) {
    try {
      if (leadership.isLost()) {
        membership.resign(leadership.raft(), leadership.term(), null);
      }
      leadership.demote(observer);
    } finally {
      node.setLeadership(null);
      membership.resign(leadership.raft(), leadership.term(), leadership.successor());
    }
  }

  private void check(RaftNode raft, Replica replica) {
    if (!node.isClosing()) {
      node.checkRunning();
    }
    raft.checkUsable();
    replica.checkUsable();
  }

  /**
   * Throws if a follower is to leave and replace its damaged journal now. Such a journal still
   * takes appends, and so it is kept for a while if the cluster would stop without this node.
   */
  private void checkUndamaged(RaftNode raft) {
    LocalNode.Damage damage = node.damage().orElse(null);
    if (damage != null
        && node.peers().reports().stream()
            .anyMatch(report -> report.is(NodeReport.Flag.CAN_BE_COPIED))
        && (membership.canSpareThisNode(raft)
            || Threads.millisSince(damage.foundNanos()) > MAX_DAMAGED_MILLIS)) {
      throw damage.cause();
    }
  }

  /** Ends the threads and the port that outlast each run of Ratis. */
  void close() {
    monitor.close();
    stopListening();
    node.peers().close();
    backfill.close();
    scrubber.close();
  }
}
