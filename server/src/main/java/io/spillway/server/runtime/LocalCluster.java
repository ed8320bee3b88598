package io.spillway.server.runtime;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.AdminException;
import io.spillway.admin.AdminException.Reason;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.admin.NodeInfo;
import io.spillway.config.ClusterMember;
import io.spillway.config.ClusterSettings;
import io.spillway.config.Printable;
import io.spillway.replication.ClusterException;
import io.spillway.replication.ClusterNode;
import io.spillway.replication.ClusterStatus;
import io.spillway.replication.NodeStatus;
import java.util.List;

/** A cluster's operations on a node in this process, with no check of rights. */
record LocalCluster(ClusterNode node, ClusterSettings settings) implements ClusterAdmin {
  @Override
  public ClusterInfo status() {
    ClusterStatus status = node.status();
    return new ClusterInfo(
        status.clusterId(),
        settings.self().name(),
        requireNonNullElse(status.leader(), ""),
        status.members().stream().map(member -> infoOf(member, status.lagOf(member))).toList());
  }

  private static NodeInfo infoOf(NodeStatus member, long lag) {
    return new NodeInfo(
        member.name(),
        member.address(),
        member.clientUrl(),
        NodeInfo.Role.valueOf(member.role().name()),
        member.term(),
        member.committedIndex(),
        member.appliedIndex(),
        lag,
        member.detail());
  }

  @Override
  public void transfer(String name) {
    change(() -> node.transfer(name.isEmpty() ? null : existing(name)));
  }

  @Override
  public void add(String text) {
    ClusterMember member;
    try {
      member = ClusterMember.parse(text);
      settings.checkIsSafeToReach(member);
    } catch (IllegalArgumentException e) {
      throw new AdminException(Reason.BAD_REQUEST, String.valueOf(e.getMessage()));
    }
    change(() -> node.add(member));
  }

  @Override
  public void remove(String name) {
    change(() -> node.remove(existing(name)));
  }

  private String existing(String name) {
    List<String> names = node.status().members().stream().map(NodeStatus::name).toList();
    if (!names.contains(name)) {
      throw new AdminException(
          Reason.NOT_FOUND,
          "The cluster has no node %s. It has %s."
              .formatted(Printable.quote(name), String.join(", ", names)));
    }
    return name;
  }

  private static void change(Runnable change) {
    try {
      change.run();
    } catch (ClusterException e) {
      throw new AdminException(Reason.CONFLICT, String.valueOf(e.getMessage()));
    }
  }
}
