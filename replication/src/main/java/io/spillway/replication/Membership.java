package io.spillway.replication;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.spillway.config.ClusterMember;
import io.spillway.config.Printable;
import io.spillway.replication.NodeIdentity.Stage;
import io.spillway.replication.NodeReport.Flag;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a leader does to change who votes and who leads. Thread-safe. */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final long POLL_MILLIS = 50;
  private static final long REPORT_MILLIS = 3000;

  /** A node that has more than this to apply would keep clients waiting if it took over. */
  private static final long MAX_SUCCESSOR_LAG = 10_000;

  /** A node that answers may still be unable to win, and each attempt deposes the leader. */
  private static final int FAILED_SUCCESSOR_TIMEOUTS = 60;

  private final LocalNode node;
  private final Map<Member, Long> failedSuccessorNanos = new ConcurrentHashMap<>();
  private final Lock operatorsChange = new ReentrantLock();
  private CompletableFuture<Void> admitting =
      CompletableFuture.completedFuture(null); // Guarded by this.
  private CompletableFuture<Void> resigning = CompletableFuture.completedFuture(null); // Likewise.

  private long lastClaimedTerm; // Likewise.

  Membership(LocalNode node) {
    this.node = node;
  }

  /**
   * Gives a vote to the members that have copied the store, each in the place of any earlier node
   * of its name. A founder admits all the others in one step, so no message is ever on too few
   * disks.
   */
  synchronized void admitReadyNodes(RaftNode raft) {
    List<Member> voters = raft.members();
    if (!admitting.isDone()
        || !raft.isStable()
        || node.reached().term() != raft.term()
        || !Set.copyOf(voters).equals(Set.copyOf(node.reached().members()))) {
      return;
    }
    List<Member> wanted = node.members().stream().map(this::withIdIfReady).toList();
    if (node.identity().stage() == Stage.FOUNDING && !wanted.stream().allMatch(Member::hasId)) {
      return;
    }
    List<Member> next = wanted.stream().filter(Member::hasId).toList();
    if (!Set.copyOf(next).equals(Set.copyOf(voters))) {
      LOG.info(
          "Admitting {}",
          Member.describe(next.stream().filter(member -> !voters.contains(member)).toList()));
      admitting =
          raft.changeMembers(voters, next)
              .whenComplete((done, e) -> LOG.debug("An admission has ended", e));
    }
  }

  private Member withIdIfReady(Member member) {
    return reportOf(member)
        .filter(report -> report.identity().stage() == Stage.READY && report.is(Flag.IN_RAFT))
        .map(report -> new Member(report.identity().id(), member.address()))
        .orElse(member);
  }

  private Optional<NodeReport> reportOf(Member member) {
    return node.peers()
        .reportOf(member.address())
        .filter(
            report ->
                report.name().equals(member.name())
                    && report.identity().clusterId().equals(node.identity().clusterId()));
  }

  /** Invites a node, and returns once it votes. */
  void add(ClusterMember added) {
    Member member = Member.of(added);
    asOnlyChange(
        raft -> {
          checkCanBeAdded(added);
          node.setInvitee(member);
          try {
            awaitVote(raft, member);
          } finally {
            node.setInvitee(null);
          }
        });
  }

  private void checkCanBeAdded(ClusterMember added) {
    try {
      node.settings().checkIsSafeToReach(added);
    } catch (IllegalArgumentException e) {
      throw new ClusterException(String.valueOf(e.getMessage()), e);
    }
    for (Member known : node.members()) {
      if (known.name().equalsIgnoreCase(added.name())
          || known.address().equalsIgnoreCase(added.address())) {
        throw new ClusterException(
            "%s cannot be added, since %s is a member already.".formatted(added, known));
      }
    }
    if (node.members().size() >= ClusterMember.MAX_MEMBERS) {
      throw new ClusterException(
          "A cluster has at most " + ClusterMember.MAX_MEMBERS + " members.");
    }
  }

  private void awaitVote(RaftNode raft, Member member) {
    long term = raft.term();
    long heardNanos = System.nanoTime();
    while (node.reached().members().stream()
        .noneMatch(voter -> voter.name().equals(member.name()))) {
      node.checkRunning();
      Peers.Answer answer = node.peers().answerOf(member.address()).orElse(null);
      if (!raft.leadsIn(term)) {
        throw new ClusterException(
            "The leader has changed while %s was being added. Add it again: its copy is kept."
                .formatted(member));
      } else if (answer != null && answer.report() != null) {
        checkIsJoining(member, answer.report());
        heardNanos = System.nanoTime();
      } else if (Threads.millisSince(heardNanos) > node.electionMillis(5) + 2000) {
        String why =
            answer == null || answer.failure() == null
                ? "it does not answer"
                : answer.failure().getMessage();
        throw new ClusterException(
            "%s cannot be reached (%s). Run 'spillway cluster init' there, and start it first."
                .formatted(member, why));
      }
      Threads.sleep(POLL_MILLIS);
    }
  }

  private void checkIsJoining(Member member, NodeReport report) {
    NodeIdentity identity = report.identity();
    if (!report.name().equals(member.name())) {
      throw new ClusterException(
          "The node at %s is called '%s', not '%s'."
              .formatted(member.address(), report.name(), member.name()));
    } else if (identity.stage() != Stage.BLANK
        && !identity.clusterId().equals(node.identity().clusterId())) {
      throw new ClusterException(
          "%s belongs to another cluster. Give it an empty data directory.".formatted(member));
    }
  }

  /** Takes away a node's vote. It must not be the leader. */
  void remove(String name) {
    asOnlyChange(
        raft -> {
          Member removed = memberCalled(raft, name);
          List<Member> rest =
              raft.members().stream().filter(member -> !member.equals(removed)).toList();
          if (name.equals(node.name())) {
            throw new ClusterException(
                rest.isEmpty()
                    ? "The last member cannot be removed."
                    : "Node '" + name + "' leads. Transfer that first.");
          }
          if (2
                  * rest.stream()
                      .filter(member -> member.name().equals(node.name()) || isFit(member))
                      .count()
              <= rest.size()) {
            throw new ClusterException(
                "Without node '%s', too few of the others are running to make a majority."
                    .formatted(name));
          }
          Threads.join(raft.changeMembers(raft.members(), rest));
          while (node.reached().members().contains(removed)) {
            node.checkRunning();
            Threads.sleep(POLL_MILLIS);
          }
        });
  }

  private void asOnlyChange(Consumer<RaftNode> change) {
    if (!operatorsChange.tryLock()) {
      throw new ClusterException("Another change of members is under way.");
    }
    try {
      change.accept(requireLeading().raft());
    } finally {
      operatorsChange.unlock();
    }
  }

  private Leadership requireLeading() {
    Leadership leadership = node.leadership();
    if (leadership == null || !leadership.isServing()) {
      throw new ClusterException("Node '" + node.name() + "' no longer leads. Try again.");
    }
    return leadership;
  }

  private static Member memberCalled(RaftNode raft, String name) {
    return raft.members().stream()
        .filter(member -> member.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new ClusterException(
                    "There is no member %s. There are %s."
                        .formatted(Printable.quote(name), Member.describe(raft.members()))));
  }

  /**
   * Has the supervisor hand over to a node, or with no name to the fittest. Returns which it is.
   */
  String beginTransfer(String name) {
    Leadership leadership = requireLeading();
    RaftNode raft = leadership.raft();
    if (name.equals(node.name())) {
      return name;
    }
    Optional<Member> named =
        name.isEmpty() ? Optional.empty() : Optional.of(memberCalled(raft, name));
    // The reports may be a moment old, from before a node came back or went away.
    long begun = System.nanoTime();
    node.peers()
        .refresh(node.otherAddresses())
        .completeOnTimeout(null, 200, TimeUnit.MILLISECONDS)
        .join();
    Supplier<Optional<Member>> candidate = () -> named.or(() -> fittest(raft)).filter(this::isFit);
    Member successor = candidate.get().orElse(null);
    for (; successor == null; successor = candidate.get().orElse(null)) {
      if (Threads.millisSince(begun) > REPORT_MILLIS) {
        throw new ClusterException(
            name.isEmpty()
                ? "No other node is running and up to date."
                : "Node '" + name + "' is not running, or not up to date.");
      }
      Threads.sleep(POLL_MILLIS);
    }
    leadership.handOverTo(successor);
    return successor.name();
  }

  private boolean isFit(Member member) {
    return reportOf(member)
        .filter(
            report -> report.identity().id().equals(member.id()) && report.is(Flag.CAN_BE_COPIED))
        .map(NodeReport::status)
        .filter(status -> status.role() == NodeStatus.Role.FOLLOWER)
        .filter(status -> node.reached().index() - status.appliedIndex() < MAX_SUCCESSOR_LAG)
        .isPresent();
  }

  /** Tells whether the other voters that are taking part make a majority by themselves. */
  boolean canSpareThisNode(RaftNode raft) {
    return raft.isStable()
        && raft.isMajority(
            raft.members().stream()
                .filter(
                    member ->
                        reportOf(member)
                            .filter(
                                report ->
                                    report.identity().id().equals(member.id())
                                        && report.is(Flag.CAN_BE_COPIED))
                            .isPresent())
                .map(Member::address)
                .collect(toSet()));
  }

  /** Returns the follower that is best placed to take over, if any can. */
  Optional<Member> fittest(RaftNode raft) {
    failedSuccessorNanos
        .values()
        .removeIf(
            since -> Threads.millisSince(since) > node.electionMillis(FAILED_SUCCESSOR_TIMEOUTS));
    return raft.members().stream()
        .filter(member -> isFit(member) && !failedSuccessorNanos.containsKey(member))
        .max(
            Comparator.comparing(this::hasRoom)
                .thenComparing(
                    member ->
                        reportOf(member)
                            .map(report -> report.status().appliedIndex())
                            .orElse(-1L)));
  }

  boolean hasRoom(Member member) {
    return reportOf(member).filter(report -> report.is(Flag.HAS_ROOM)).isPresent();
  }

  /**
   * Tells whether a broker may be opened in a term. Only one may, or entries of the first that are
   * still under way could come after those of the second. And none may once a successor has been
   * named, since that does not wait for the lease.
   */
  synchronized boolean claimTerm(long term) {
    boolean first = term > lastClaimedTerm;
    lastClaimedTerm = Math.max(term, lastClaimedTerm);
    return first;
  }

  /** Resigns from a term in which no broker has been opened. */
  @SuppressWarnings("FutureReturnValueIgnored")
  synchronized void forgo(RaftNode raft, long term, Member successor) {
    if (claimTerm(term)) {
      resign(raft, term, successor);
    }
  }

  /**
   * Ends this node's leadership of Raft in a term, in favour of a successor if it can. It works in
   * the background, since a stalled disk may hold it up, and the result never fails.
   */
  synchronized CompletableFuture<Void> resign(
      RaftNode raft, long term, @Nullable Member preferred) {
    if (resigning.isDone() && raft.leadsIn(term)) {
      Member successor = preferred != null ? preferred : fittest(raft).orElse(null);
      resigning =
          CompletableFuture.runAsync(
              () -> {
                if (!tryTransfer(raft, successor) && raft.leadsIn(term)) {
                  tryTransfer(raft, null);
                }
              },
              task -> Threads.start("spillway-resign", task));
    }
    return resigning;
  }

  private boolean tryTransfer(RaftNode raft, @Nullable Member successor) {
    try {
      raft.transferTo(successor);
      return true;
    } catch (IOException | RuntimeException e) {
      if (successor != null) {
        failedSuccessorNanos.put(successor, System.nanoTime());
      }
      LOG.info(
          "Leadership could not be handed to {}: {}",
          requireNonNullElse(successor, "the others"),
          e.getMessage());
      return false;
    }
  }
}
