package io.spillway.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.config.ClusterSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** This node's Ratis server, from one start to the close. Thread-safe. */
final class RaftNode implements AutoCloseable {
  private static final long CLOSE_SECONDS = 10;

  private final ClientId clientId = ClientId.randomId();
  private final AtomicLong lastCallId = new AtomicLong();
  private final RaftGroupId groupId;
  private final RaftLogFiles files;
  private final CommitTracker tracker;
  private final RaftGuard guard;
  private final FollowerLag lag;
  private final RaftServer server;
  private final RaftServer.Division division;
  private final long transferMillis;

  /** Starts the server, on files that {@link RaftLogFiles#repair} has passed. */
  RaftNode(LocalNode node, Snapshot snapshot, ServerServiceDefinition peerService) {
    NodeIdentity identity = node.identity();
    ClusterSettings settings = node.settings();
    groupId = RaftGroupId.valueOf(identity.clusterId());
    files = node.files().raftLog(identity.clusterId());
    var votes = new RaftVotes(node.files(), identity.clusterId());
    tracker =
        new CommitTracker(files, snapshot, node::onCommit, () -> votes.record(term()), node::wake);
    lag =
        new FollowerLag(() -> node.reached().index(), System::nanoTime, settings.electionTimeout());
    guard =
        new RaftGuard(
            identity.id(),
            votes,
            this::syncedIndex,
            () -> snapshot().index(),
            lag::leaderHasCommitted,
            settings.electionTimeout());
    transferMillis = 2 * settings.electionTimeout().toMillis();
    var parameters = new Parameters();
    node.tls().applyTo(parameters);
    GrpcConfigKeys.Server.setServicesCustomizer(
        parameters, (builder, types) -> builder.addService(peerService).intercept(guard));
    ExitUtils.disableSystemExit(); // Or a port that is in use would end the process.
    RaftServer starting = null;
    try {
      starting =
          RaftServer.newBuilder()
              .setServerId(RaftPeerId.valueOf(identity.id()))
              .setGroup(RaftGroup.valueOf(groupId, firstPeers(snapshot, identity)))
              .setStateMachine(tracker)
              .setOption(RaftStorage.StartupOption.RECOVER)
              .setProperties(
                  RatisProperties.of(
                      settings, node.files().raftFolder(), snapshot.members().size() == 1))
              .setParameters(parameters)
              .build();
      server = starting;
      division = server.getDivision(groupId);
      server.start();
    } catch (IOException | RuntimeException e) {
      closeQuietly(starting);
      throw new ClusterException(
          "Raft cannot be started at %s: %s".formatted(settings.listen().address(), e), e);
    }
  }

  /** A node that is not among them yet must begin with none. It learns them from the log. */
  private static List<RaftPeer> firstPeers(Snapshot snapshot, NodeIdentity identity) {
    return snapshot.hasVoter(identity.id())
        ? snapshot.members().stream().map(Member::toPeer).toList()
        : List.of();
  }

  /** Throws if the log cannot be written, or if the leader's has moved on too far. */
  void checkUsable() {
    RuntimeException failure = tracker.failure();
    if (failure != null) {
      throw failure;
    }
  }

  /** Tells whether the server is running. Ratis closes it by itself after some failures. */
  boolean isAlive() {
    return division.getInfo().isAlive();
  }

  long term() {
    return division.getInfo().getCurrentTerm();
  }

  /**
   * Tells whether this node takes itself for the leader, which after a pause it may no longer be.
   */
  boolean isLeader() {
    return division.getInfo().isLeader();
  }

  boolean leadsIn(long term) {
    return isLeader() && term() == term;
  }

  boolean isFollower() {
    return division.getInfo().isFollower();
  }

  Optional<Member> leader() {
    RaftPeerId id = division.getInfo().getLeaderId();
    return Optional.ofNullable(id == null ? null : division.getRaftConf().getPeer(id))
        .map(Member::of);
  }

  long leaderSilentMillis() {
    return isLeader() ? 0 : guard.leaderSilentMillis();
  }

  /** Returns the voters by name. During a change, they are those that it leads to. */
  List<Member> members() {
    return division.getRaftConf().getCurrentPeers().stream()
        .map(Member::of)
        .sorted(Comparator.comparing(Member::id))
        .toList();
  }

  /** Tells whether no change of members is under way. */
  boolean isStable() {
    RaftConfiguration configuration = division.getRaftConf();
    return configuration.getPreviousPeers().isEmpty()
        && configuration.getLogEntryIndex() <= committedIndex();
  }

  /** Tells whether the nodes at some addresses are a majority, before and after any change. */
  boolean isMajority(Set<String> addresses) {
    RaftConfiguration configuration = division.getRaftConf();
    return Stream.of(configuration.getCurrentPeers(), configuration.getPreviousPeers())
        .filter(peers -> !peers.isEmpty())
        .allMatch(
            peers ->
                2 * peers.stream().filter(peer -> addresses.contains(peer.getAddress())).count()
                    > peers.size());
  }

  // The log

  long committedIndex() {
    return tracker.committedIndex();
  }

  boolean hasCaughtUp() {
    return lag.hasCaughtUp();
  }

  long syncedIndex() {
    return division.getRaftLog().getFlushIndex();
  }

  /** Returns an entry that is committed, and not before the snapshot. */
  LogEntryProto entry(long index) {
    try {
      return requireNonNull(
          division.getRaftLog().get(index), () -> "Entry " + index + " is not in the Raft log.");
    } catch (IOException e) {
      throw new UncheckedIOException("Entry " + index + " of the Raft log cannot be read: " + e, e);
    }
  }

  /** Returns once a majority has synced an entry, and throws if that is not known. */
  void commit(LogEntry entry) throws IOException {
    RaftClientReply reply =
        server.submitClientRequest(
            RaftClientRequest.newBuilder()
                .setClientId(clientId)
                .setServerId(server.getId())
                .setGroupId(groupId)
                .setCallId(lastCallId.incrementAndGet())
                .setMessage(Message.valueOf(entry.encode()))
                .setType(RaftClientRequest.writeRequestType())
                .build());
    requireSuccess(reply);
    if (term() != entry.term()) {
      throw new IOException("Term " + entry.term() + " is over.");
    }
  }

  Snapshot snapshot() {
    return tracker.snapshot();
  }

  /** Tells Ratis of a snapshot that has been saved. */
  void setSnapshot(Snapshot snapshot) {
    tracker.setSnapshot(snapshot);
    division.getRaftLog().updateSnapshotIndex(snapshot.index());
  }

  RaftLogFiles files() {
    return files;
  }

  /** Deletes, in the background, the segments that end at or before an index. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // Ratis logs a failure, and the next purge covers it.
  void purge(long index) {
    if (index >= division.getRaftLog().getStartIndex()) {
      division.getRaftLog().purge(index);
    }
  }

  // Changes of leader and members

  /** Makes a member the leader, or with null only steps down. The broker must have stopped. */
  void transferTo(@Nullable Member successor) throws IOException {
    RaftPeerId id = successor == null ? null : RaftPeerId.valueOf(successor.id());
    requireSuccess(
        server.transferLeadership(
            new TransferLeadershipRequest(
                clientId,
                server.getId(),
                groupId,
                lastCallId.incrementAndGet(),
                id,
                transferMillis)));
  }

  /** Replaces the voters, unless they have changed meanwhile. New ones must first catch up. */
  CompletableFuture<Void> changeMembers(List<Member> from, List<Member> to) {
    var change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(from.stream().map(Member::toPeer).toList())
            .setServersInNewConf(to.stream().map(Member::toPeer).toList())
            .build();
    var request =
        new SetConfigurationRequest(
            clientId, server.getId(), groupId, lastCallId.incrementAndGet(), change);
    return CompletableFuture.runAsync(
        () -> {
          try {
            requireSuccess(server.setConfiguration(request));
          } catch (IOException e) {
            throw new ClusterException("The members cannot be changed now: " + e.getMessage(), e);
          }
        },
        task -> Threads.start("spillway-members", task));
  }

  private static void requireSuccess(RaftClientReply reply) throws IOException {
    if (!reply.isSuccess()) {
      throw requireNonNullElse(
          reply.getException(), new IOException("Raft has refused the request."));
    }
  }

  /** Throws if Ratis does not close in time. Its files are then not safe to open again. */
  @Override
  public void close() {
    guard.beginClosing();
    boolean closed =
        CompletableFuture.runAsync(
                () -> closeQuietly(server), task -> Threads.start("spillway-raft-close", task))
            .thenApply(done -> true)
            .completeOnTimeout(false, CLOSE_SECONDS, TimeUnit.SECONDS)
            .join();
    if (!closed) {
      throw new ClusterException(
          "Raft has not stopped within %d s. Check the disk, and start the node again."
              .formatted(CLOSE_SECONDS));
    }
  }

  private static void closeQuietly(@Nullable RaftServer server) {
    try {
      if (server != null) {
        server.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(RaftNode.class).warn("Raft was not closed in order", e);
    }
  }
}
