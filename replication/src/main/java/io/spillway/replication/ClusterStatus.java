package io.spillway.replication;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each member said when it was asked.
 *
 * @param clusterId empty until the node that was asked has joined
 * @param leader the name of the node that is serving, if any is
 */
public record ClusterStatus(String clusterId, @Nullable String leader, List<NodeStatus> members) {
  /** Returns how many entries a member has yet to apply, or -1 if that is not known. */
  public long lagOf(NodeStatus member) {
    return members.stream()
        .filter(each -> each.name().equals(leader) && member.appliedIndex() >= 0)
        .mapToLong(each -> Math.max(0, each.committedIndex() - member.appliedIndex()))
        .findAny()
        .orElse(-1);
  }
}
