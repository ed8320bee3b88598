package io.spillway.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterMember;
import io.spillway.config.ClusterSettings;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.replication.PeerProtocol.Call;
import java.io.DataInput;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node of a cluster, which keeps a copy of the store and runs the broker whenever it leads.
 * Thread-safe. Whatever it refuses, it refuses with a {@link ClusterException}.
 */
public final class ClusterNode implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);
  private static final long STATUS_MILLIS = 1000;
  private static final long POLL_MILLIS = 20;

  /** Adding a node takes as long as copying the store. */
  private static final Duration CHANGE_TIMEOUT = Duration.ofDays(1);

  private final LocalNode node;
  private final Supervisor supervisor;
  private final Thread thread;

  /** Hears what becomes of a node. Its methods are called in order, on one thread. */
  public interface Observer {
    /** Takes the broker to serve clients from. The node closes it. */
    void promoted(Broker broker);

    /** Drops every client's socket, so that none is told of a failure whose outcome is unknown. */
    void demoted();

    /** Hears that the node has stopped by itself, for good. */
    void stopped(ClusterException cause);
  }

  /**
   * The node that clients should go to.
   *
   * @param silentMillis how long ago it was last heard from
   */
  public record Leader(String name, String clientUrl, long silentMillis) {}

  private ClusterNode(LocalNode node, Supervisor supervisor, Disk.Lock lock, Observer observer) {
    this.node = node;
    this.supervisor = supervisor;
    this.thread =
        Threads.start("spillway-cluster", () -> supervise(node, supervisor, lock, observer));
  }

  /**
   * Prepares a data directory, with no other node running.
   *
   * @return whether it holds a single broker's store, which will become the cluster's
   */
  public static boolean init(Platform platform, BrokerSettings broker, ClusterSettings cluster) {
    return refusingFailures(() -> OfflineNode.init(platform, broker, cluster));
  }

  /**
   * Makes a stopped node's copy the store of a new cluster, after the others have been lost. What
   * they had committed and this node had not received is lost with them.
   */
  public static void recover(Platform platform, BrokerSettings broker, ClusterSettings cluster) {
    refusingFailures(() -> OfflineNode.recover(platform, broker, cluster));
  }

  /**
   * Locks the data directory and opens the cluster's port. The node then joins in the background.
   *
   * @param broker is asked often, and at each promotion
   * @param clientUrl where clients reach this node, for the others to pass on
   */
  public static ClusterNode start(
      Platform platform,
      Supplier<BrokerSettings> broker,
      ClusterSettings cluster,
      String clientUrl,
      Observer observer) {
    var files = new NodeFiles(platform.disk(), broker.get().dataDir());
    files.requireInitialised();
    Disk.Lock lock = refusingFailures(files::lock);
    Supervisor supervisor = null;
    try {
      var node =
          new LocalNode(
              platform, broker, cluster, clientUrl, files, OfflineNode.identityOf(files, cluster));
      supervisor = new Supervisor(node, observer);
      supervisor.listen();
      if (cluster.usesTls()) {
        node.peers().checkOwnCertificate(cluster);
      }
      return new ClusterNode(node, supervisor, lock, observer);
    } catch (RuntimeException e) {
      try (lock) {
        Optional.ofNullable(supervisor).ifPresent(Supervisor::close);
      }
      throw refusalFor(e);
    }
  }

  private static void supervise(
      LocalNode node, Supervisor supervisor, Disk.Lock lock, Observer observer) {
    ClusterException cause = null;
    try (lock) {
      try {
        supervisor.run();
      } catch (RuntimeException | Error e) {
        LOG.debug("Node '{}' is stopping", node.name(), e);
        if (!node.isClosing()) {
          cause = refusalFor(e);
          node.halt(cause);
        }
      } finally {
        supervisor.close();
      }
    }
    if (cause != null) {
      observer.stopped(cause);
    }
  }

  private static <T> T refusingFailures(Supplier<T> action) {
    try {
      return action.get();
    } catch (RuntimeException e) {
      throw refusalFor(e);
    }
  }

  private static ClusterException refusalFor(Throwable failure) {
    return failure instanceof ClusterException known
        ? known
        : new ClusterException(
            failure instanceof Error || failure.getMessage() == null
                ? failure.toString()
                : failure.getMessage(),
            failure);
  }

  /** Returns what this node is doing. It never waits. */
  public NodeStatus localStatus() {
    return node.status();
  }

  /** Tells whether it has applied all that its leader had committed a few seconds ago. */
  public boolean hasCaughtUp() {
    RaftNode raft = node.raft();
    return raft != null && raft.hasCaughtUp();
  }

  /** Returns the leader as far as this node knows, which may be this node. It never waits. */
  public Optional<Leader> leader() {
    RaftNode raft = node.raft();
    if (node.isServing()) {
      return Optional.of(new Leader(node.name(), node.status().clientUrl(), 0));
    } else if (raft == null) {
      return node.peers()
          .leader()
          .map(report -> new Leader(report.name(), report.status().clientUrl(), 0));
    }
    return raft.leader()
        .flatMap(leader -> node.peers().reportOf(leader.address()))
        .map(
            report ->
                new Leader(report.name(), report.status().clientUrl(), raft.leaderSilentMillis()));
  }

  /**
   * Returns what {@link Broker#storeId} does on any node of the cluster, once this one has joined.
   */
  public Optional<String> storeId() {
    return joined().map(identity -> Long.toHexString(identity.storeId()));
  }

  private Optional<NodeIdentity> joined() {
    return Optional.of(node.identity())
        .filter(identity -> identity.stage() != NodeIdentity.Stage.BLANK);
  }

  /** Tells whether these are the members, as far as this node has applied. It never waits. */
  public boolean hasMembers(List<ClusterMember> members) {
    return Member.namesAndAddresses(members.stream().map(Member::of).toList())
        .equals(Member.namesAndAddresses(node.reached().members()));
  }

  /** Asks every member what it is doing, and waits at most a second. */
  public ClusterStatus status() {
    List<NodeStatus> members =
        node.members().stream().map(this::statusOf).toList().stream()
            .map(CompletableFuture::join)
            .toList();
    String leader =
        members.stream()
            .filter(member -> member.role() == NodeStatus.Role.LEADER)
            .max(Comparator.comparingLong(NodeStatus::term))
            .map(NodeStatus::name)
            .orElse(null);
    return new ClusterStatus(
        joined().map(identity -> identity.clusterId().toString()).orElse(""), leader, members);
  }

  private CompletableFuture<NodeStatus> statusOf(Member member) {
    if (member.name().equals(node.name())) {
      return CompletableFuture.completedFuture(node.status());
    }
    return node.peers()
        .ask(member.address())
        .thenApply(
            answer ->
                answer.report() != null
                    ? answer.report().status()
                    : unreachable(member, requireNonNull(answer.failure()).getMessage()))
        .completeOnTimeout(
            unreachable(member, "it does not answer"), STATUS_MILLIS, TimeUnit.MILLISECONDS);
  }

  private static NodeStatus unreachable(Member member, @Nullable String why) {
    return new NodeStatus(
        member.name(),
        member.address(),
        "",
        NodeStatus.Role.UNREACHABLE,
        -1,
        -1,
        -1,
        "It cannot be reached (" + why + ").");
  }

  /**
   * Makes a node the leader, or with null any other than the present one. Returns once it serves.
   */
  public void transfer(@Nullable String name) {
    String successor =
        Codec.decode(onLeader(Call.TRANSFER, requireNonNullElse(name, "")), DataInput::readUTF);
    long begun = System.nanoTime();
    while (!isServing(successor)) {
      if (Threads.millisSince(begun) > patienceMillis()) {
        throw new ClusterException(
            "Node '%s' has not taken over. See 'spillway cluster status'.".formatted(successor));
      }
      Threads.sleep(POLL_MILLIS);
    }
  }

  private boolean isServing(String name) {
    return node.members().stream()
        .filter(member -> member.name().equals(name))
        .anyMatch(member -> statusOf(member).join().role() == NodeStatus.Role.LEADER);
  }

  /**
   * Adds a node that has been initialised and started. Returns once it has caught up, and votes.
   */
  public void add(ClusterMember member) {
    onLeader(Call.ADD, member.toString());
  }

  /** Removes a node, which stops if it is running. If it leads, another takes over first. */
  public void remove(String name) {
    boolean alone = name.equals(node.name()) && node.members().size() == 1;
    if (awaitLeader().name().equals(name) && !alone) {
      transfer(null);
    }
    onLeader(Call.REMOVE, name);
  }

  private byte[] onLeader(Call call, String argument) {
    NodeStatus leader = awaitLeader();
    Codec.Encoder request = out -> out.writeUTF(argument);
    return refusingFailures(
        () ->
            leader.name().equals(node.name())
                ? Codec.decode(
                    Codec.encode(request),
                    in -> supervisor.service().answer(call, node.identity().clusterId(), in))
                : Threads.join(node.peers().call(leader.address(), call, request, CHANGE_TIMEOUT)));
  }

  private NodeStatus awaitLeader() {
    for (long begun = System.nanoTime();
        Threads.millisSince(begun) < patienceMillis();
        Threads.sleep(POLL_MILLIS)) {
      node.checkRunning();
      if (node.isServing()) {
        return node.status();
      }
      String name = leader().map(Leader::name).orElse("");
      for (Member member : node.members()) {
        if (member.name().equals(name) && isServing(name)) {
          return statusOf(member).join();
        }
      }
    }
    throw new ClusterException("The cluster has no leader. See 'spillway cluster status'.");
  }

  private long patienceMillis() {
    return node.electionMillis(10) + 5000;
  }

  /** Stops the node. If it leads, it first closes its broker in order and hands over. */
  @Override
  public void close() {
    node.beginClosing();
    try {
      if (!thread.equals(Thread.currentThread())) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
