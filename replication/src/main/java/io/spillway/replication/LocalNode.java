package io.spillway.replication;

import static java.util.stream.Collectors.toSet;

import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterSettings;
import io.spillway.journal.JournalCorruptException;
import io.spillway.platform.Platform;
import io.spillway.replication.NodeIdentity.Stage;
import io.spillway.replication.NodeReport.Flag;
import io.spillway.replication.NodeStatus.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all of a node's threads share. Any of them may read it, without a lock and without I/O. Only
 * the {@link Supervisor}'s thread changes the identity, and what is open.
 */
final class LocalNode {
  private final Platform platform;
  private final ClusterSettings settings;
  private final Supplier<BrokerSettings> brokerSettings;
  private final String clientUrl;
  private final NodeFiles files;
  private final NodeTls tls;
  private final Peers peers;
  private final Semaphore changes = new Semaphore(0);
  private final AtomicReference<@Nullable RuntimeException> stopCause = new AtomicReference<>();
  private volatile NodeIdentity identity;
  private volatile Snapshot reached;
  private volatile boolean bringsStore;
  private volatile @Nullable RaftNode raft;
  private volatile @Nullable Replica replica;
  private volatile @Nullable Leadership leadership;
  private volatile @Nullable Member invitee;
  private volatile long copiedIndex = -1;
  private volatile long usableBytes;
  private volatile @Nullable Damage damage;
  private volatile String detail = "";
  private volatile boolean closing;

  /** Damage in the journal, and when it was found. */
  record Damage(JournalCorruptException cause, long foundNanos) {}

  LocalNode(
      Platform platform,
      Supplier<BrokerSettings> brokerSettings,
      ClusterSettings settings,
      String clientUrl,
      NodeFiles files,
      NodeIdentity identity) {
    this.platform = platform;
    this.brokerSettings = brokerSettings;
    this.settings = settings;
    this.clientUrl = clientUrl;
    this.files = files;
    this.identity = identity;
    this.tls = new NodeTls(settings.tls());
    this.peers = new Peers(tls, () -> this.identity.clusterId(), settings.electionTimeout());
    boolean blank = identity.stage() == Stage.BLANK;
    this.bringsStore = blank && files.hasJournal();
    this.reached =
        files
            .readSnapshot()
            .filter(snapshot -> !blank)
            .orElse(new Snapshot(0, -1, 0, settingsMembers(), false));
  }

  Platform platform() {
    return platform;
  }

  ClusterSettings settings() {
    return settings;
  }

  BrokerSettings brokerSettings() {
    return brokerSettings.get();
  }

  /** Returns so many times the least election timeout, which is the unit of every patience here. */
  long electionMillis(int times) {
    return times * settings.electionTimeout().toMillis();
  }

  NodeFiles files() {
    return files;
  }

  NodeTls tls() {
    return tls;
  }

  Peers peers() {
    return peers;
  }

  // Who it is

  String name() {
    return settings.self().name();
  }

  String address() {
    return settings.self().address();
  }

  NodeIdentity identity() {
    return identity;
  }

  void saveIdentity(NodeIdentity changed) {
    files.save(changed);
    identity = changed;
    bringsStore &= changed.stage() == Stage.BLANK;
  }

  boolean bringsStore() {
    return bringsStore;
  }

  List<Member> settingsMembers() {
    return settings.members().stream().map(Member::of).toList();
  }

  /**
   * Returns the voters as of the last entry that was applied, and those that are expected to join.
   */
  List<Member> members() {
    List<Member> members = new ArrayList<>(reached.members());
    List<Member> expected =
        identity.stage() == Stage.FOUNDING
            ? settingsMembers()
            : Stream.ofNullable(invitee).toList();
    for (Member member : expected) {
      if (members.stream().noneMatch(known -> known.name().equals(member.name()))) {
        members.add(member);
      }
    }
    members.sort(Comparator.comparing(Member::name));
    return members;
  }

  void setInvitee(@Nullable Member member) {
    invitee = member;
  }

  /** Returns where the others may be: those that it knows as members, and those of its settings. */
  Set<String> otherAddresses() {
    return Stream.concat(members().stream(), settingsMembers().stream())
        .map(Member::address)
        .filter(address -> !address.equals(address()))
        .collect(toSet());
  }

  // What is open

  @Nullable RaftNode raft() {
    return raft;
  }

  void setRaft(@Nullable RaftNode running) {
    raft = running;
    damage = null; // Raft stops for a copy.
    copiedIndex = -1;
  }

  @Nullable Replica replica() {
    return replica;
  }

  Replica requireReplica() {
    Replica open = replica;
    if (open == null) {
      throw new ClusterException("The store of node '" + name() + "' is not open.");
    }
    return open;
  }

  void setReplica(@Nullable Replica open) {
    Damage known = damage().orElse(null);
    replica = open;
    damage = known;
  }

  /** Returns the damage that has been found in the journal, in this role or an earlier one. */
  Optional<Damage> damage() {
    Replica open = replica;
    if (damage == null && open != null) {
      open.damage().ifPresent(cause -> damage = new Damage(cause, System.nanoTime()));
    }
    return Optional.ofNullable(damage);
  }

  @Nullable Leadership leadership() {
    return leadership;
  }

  void setLeadership(@Nullable Leadership current) {
    leadership = current;
  }

  boolean isServing() {
    Leadership current = leadership;
    return current != null && current.isServing();
  }

  /** Returns how far the log has been applied. */
  Snapshot reached() {
    return reached;
  }

  void setReached(Snapshot point) {
    reached = point;
  }

  /** Says up to which entry the copy that is being made will reach. */
  void setCopiedIndex(long index) {
    copiedIndex = index;
  }

  void setUsableBytes(long bytes) {
    usableBytes = bytes;
  }

  /** Tells whether sends will soon be refused for lack of disk. */
  boolean isShortOfRoom() {
    return usableBytes < brokerSettings().diskFloor() / 2 * 3;
  }

  /** Says what the node is waiting for, and tells whether that is news. */
  boolean setDetail(String sentence) {
    boolean changed = !detail.equals(sentence);
    detail = sentence;
    return changed;
  }

  // Waking and stopping the supervisor

  void onCommit() {
    Replica open = replica;
    if (open != null) {
      open.onCommit();
    }
  }

  void wake() {
    changes.release();
  }

  /** Waits for a change or a short while, on the supervisor's thread. */
  void pause() {
    Threads.awaitSignal(changes, 100);
  }

  /** Makes the node stop for good. The first cause counts. */
  void halt(RuntimeException cause) {
    stopCause.compareAndSet(null, cause);
    wake();
  }

  void beginClosing() {
    closing = true;
    wake();
  }

  boolean isClosing() {
    return closing;
  }

  /** Throws if the node has halted or is being closed. */
  void checkRunning() {
    RuntimeException cause = stopCause.get();
    if (cause != null) {
      throw cause;
    } else if (closing) {
      throw new ClusterException("Node '" + name() + "' is being stopped.");
    }
  }

  // What it says of itself

  NodeStatus status() {
    RaftNode running = raft;
    RuntimeException cause = stopCause.get();
    Snapshot applied = reached;
    return new NodeStatus(
        name(),
        address(),
        clientUrl,
        cause != null || closing ? Role.STOPPED : roleIn(running),
        running == null ? applied.term() : running.term(),
        running == null ? -1 : running.committedIndex(),
        running == null ? -1 : applied.index(),
        cause != null ? String.valueOf(cause.getMessage()) : detail);
  }

  private Role roleIn(@Nullable RaftNode running) {
    if (isServing()) {
      return Role.LEADER;
    } else if (running == null || identity.stage() != Stage.VOTER || !detail.isEmpty()) {
      return Role.JOINING;
    }
    return running.isFollower() ? Role.FOLLOWER : Role.CANDIDATE;
  }

  NodeReport report() {
    RaftNode running = raft;
    Replica open = replica;
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    if (bringsStore) {
      flags.add(Flag.BRINGS_STORE);
    }
    if (running != null) {
      flags.add(Flag.IN_RAFT);
    }
    if (running != null && running.isLeader()) {
      flags.add(Flag.RAFT_LEADER);
    }
    if (open != null && damage().isEmpty() && reached.index() >= 0) {
      flags.add(Flag.CAN_BE_COPIED);
    }
    if (usableBytes / 3 >= brokerSettings().diskFloor()) {
      flags.add(Flag.HAS_ROOM);
    }
    long needed =
        running != null ? reached.index() : copiedIndex >= 0 ? copiedIndex : Long.MAX_VALUE;
    return new NodeReport(
        identity,
        status(),
        members(),
        open == null ? 0 : open.lastAppend(),
        needed,
        flags,
        settings.electionTimeout());
  }
}
