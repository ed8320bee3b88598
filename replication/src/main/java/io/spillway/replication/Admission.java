package io.spillway.replication;

import static java.util.stream.Collectors.joining;

import io.spillway.replication.NodeIdentity.Stage;
import io.spillway.replication.NodeReport.Flag;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides, from what the other nodes report, which cluster a blank node belongs to, and whether any
 * node must stop. It changes no file.
 *
 * <pre>
 * this node   the others                                          outcome
 * blank       one leads, and its members are ours                 copy its store, and join
 * blank       one leads, and its members are ours but for us      wait to be added
 * blank       one leads other members                             stop
 * blank       all are blank, with the same members                one founds the cluster
 * blank       most are blank, with other members                  stop
 * has a store one belongs to a cluster, or has a store too        stop
 * joined      most, or a leader that lists us, are another's      stop
 * voter       the leader's members no longer include us           stop
 * any         most cannot agree on TLS with us                    stop
 * </pre>
 */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private final LocalNode node;

  /** What a blank node does next. */
  sealed interface Step {}

  record Found() implements Step {}

  record Join(NodeIdentity leader) implements Step {}

  record Wait(String detail) implements Step {}

  Admission(LocalNode node) {
    this.node = node;
  }

  /** Returns a blank node's next step, or throws if it must stop. */
  Step nextStep() {
    List<NodeReport> reports = reportsOfOthers();
    NodeReport joined =
        reports.stream()
            .filter(report -> report.identity().stage() != Stage.BLANK)
            .max(
                Comparator.comparing((NodeReport report) -> report.is(Flag.RAFT_LEADER))
                    .thenComparing(report -> report.status().term()))
            .orElse(null);
    if (joined == null) {
      return amongBlanks(reports);
    } else if (node.bringsStore()) {
      throw new ClusterException(
          "%s holds a store of its own, but node '%s' already belongs to a cluster, whose store would replace it. Give this node an empty data directory, or the others."
              .formatted(node.files().dataDir(), joined.name()));
    } else if (!joined.is(Flag.RAFT_LEADER)) {
      return new Wait("Waiting for the cluster to have a leader.");
    }
    Set<String> theirs = new HashSet<>(Member.namesAndAddresses(joined.members()));
    boolean listed = !theirs.add(Member.of(node.settings().self()).toString());
    if (!theirs.equals(Member.namesAndAddresses(node.settingsMembers()))) {
      throw listsDisagree(joined.name(), joined.members());
    }
    return listed
        ? new Join(joined.identity())
        : new Wait("Waiting to be added, with 'spillway cluster add'.");
  }

  private Step amongBlanks(List<NodeReport> reports) {
    List<NodeReport> disagreeing =
        reports.stream().filter(report -> !agreesWith(report.members())).toList();
    if (areMost(disagreeing.size())) {
      throw listsDisagree(disagreeing.get(0).name(), disagreeing.get(0).members());
    }
    Optional<NodeReport> otherStore =
        reports.stream().filter(report -> report.is(Flag.BRINGS_STORE)).findAny();
    if (node.bringsStore() && otherStore.isPresent()) {
      throw new ClusterException(
          "Both this node and node '%s' hold a store, and a cluster can begin with only one. Give one of them an empty data directory."
              .formatted(otherStore.get().name()));
    }
    String missing =
        others().stream()
            .filter(
                member ->
                    reports.stream()
                        .noneMatch(
                            report ->
                                report.name().equals(member.name())
                                    && agreesWith(report.members())))
            .map(Member::name)
            .collect(joining(", "));
    if (!missing.isEmpty()) {
      return new Wait("Waiting for %s to start, with the same cluster.members.".formatted(missing));
    }
    boolean first = others().stream().allMatch(member -> member.name().compareTo(node.name()) > 0);
    return node.bringsStore() || (first && otherStore.isEmpty())
        ? new Found()
        : new Wait("Waiting for the cluster to be founded.");
  }

  /**
   * Checks, at a start, the settings of a node that has joined. They may lag behind an {@code add}
   * or {@code remove}, or run ahead of one, but must not contradict the members that are stored.
   */
  void checkSettings() {
    List<Member> stored = node.reached().members();
    Set<String> given = Member.namesAndAddresses(node.settingsMembers());
    Set<String> known = Member.namesAndAddresses(stored);
    if (given.equals(known)
        || node.identity().stage() == Stage.FOUNDING
        || node.peers().reports().stream().anyMatch(report -> agreesWith(report.members()))) {
      return;
    }
    if (!given.containsAll(known)
        && !known.containsAll(given)
        && !agreesWith(node.identity().settingsMembers())) {
      throw new ClusterException(
          "Setting 'cluster.members' has %s, but the cluster in %s has %s. Correct the setting. Members change only by 'spillway cluster add' and 'remove'."
              .formatted(
                  Member.describe(node.settingsMembers()),
                  node.files().dataDir(),
                  Member.describe(stored)));
    }
    LOG.warn(
        "The cluster's members are {}. Update cluster.members to match.", Member.describe(stored));
  }

  /** Throws if the others' answers show that this node must stop. */
  void checkWelcome() {
    checkNotRemoved();
    RaftNode raft = node.raft();
    if (node.peers().leader().isPresent() || (raft != null && raft.isLeader())) {
      return;
    }
    List<PeerException> refusals =
        others().stream()
            .flatMap(
                member ->
                    node.peers().answerOf(member.address()).map(Peers.Answer::failure).stream())
            .filter(failure -> failure.kind() == PeerException.Kind.TLS_FAILED)
            .toList();
    if (areMost(refusals.size())) {
      throw new ClusterException(
          "TLS with the other nodes fails (%s). Check that every node has cluster.keyStore and cluster.trustStore, and that they trust each other's certificates."
              .formatted(refusals.get(0).getMessage()));
    }
    if (node.identity().stage() != Stage.BLANK) {
      checkSameCluster();
    }
  }

  private void checkSameCluster() {
    UUID own = node.identity().clusterId();
    List<NodeReport> strangers =
        reportsOfOthers().stream()
            .filter(
                report ->
                    report.identity().stage() != Stage.BLANK
                        && !report.identity().clusterId().equals(own))
            .toList();
    boolean claimed =
        strangers.stream()
            .anyMatch(
                report ->
                    report.is(Flag.RAFT_LEADER)
                        && report.members().stream()
                            .anyMatch(member -> member.address().equals(node.address())));
    if (claimed || areMost(strangers.size())) {
      throw new ClusterException(
          "%s belongs to cluster %s, but node '%s' to cluster %s. Check dataDir and cluster.members. To join that cluster, begin with an empty data directory."
              .formatted(
                  node.files().dataDir(),
                  own,
                  strangers.get(0).name(),
                  strangers.get(0).identity().clusterId()));
    }
  }

  private void checkNotRemoved() {
    NodeIdentity identity = node.identity();
    long applied = node.reached().index();
    NodeReport leader = node.peers().leader().orElse(null);
    if (identity.stage() == Stage.VOTER
        && leader != null
        && leader.status().appliedIndex() > applied
        && leader.members().stream().noneMatch(member -> member.id().equals(identity.id()))) {
      throw new ClusterException(
          "Node '%s' has been removed from its cluster, or replaced. To join again, begin with an empty data directory."
              .formatted(node.name()));
    }
  }

  private ClusterException listsDisagree(String other, List<Member> theirs) {
    return new ClusterException(
        "The member lists disagree. This node's cluster.members has %s, but node '%s' has %s."
            .formatted(Member.describe(node.settingsMembers()), other, Member.describe(theirs)));
  }

  private boolean agreesWith(List<Member> members) {
    return Member.namesAndAddresses(members)
        .equals(Member.namesAndAddresses(node.settingsMembers()));
  }

  /** Tells whether so many others are enough to show that the fault is this node's. */
  private boolean areMost(int count) {
    int members = node.settings().members().size();
    return count > 0 && count >= Math.min(members / 2 + 1, members - 1);
  }

  private List<Member> others() {
    return node.settingsMembers().stream()
        .filter(member -> !member.name().equals(node.name()))
        .toList();
  }

  private List<NodeReport> reportsOfOthers() {
    return others().stream()
        .flatMap(member -> node.peers().reportOf(member.address()).stream())
        .toList();
  }
}
