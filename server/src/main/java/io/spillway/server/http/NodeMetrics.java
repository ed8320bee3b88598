package io.spillway.server.http;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.spillway.admin.ClusterInfo;
import io.spillway.admin.NodeInfo;
import io.spillway.server.node.Node;
import io.spillway.server.node.Role;

/** The metrics that a server has with or without a broker: its role, and its cluster's state. */
final class NodeMetrics {
  private final MeterRegistry registry;

  private NodeMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Adds the values of this moment. It waits up to a second for nodes that do not answer. */
  static void register(Node node, MeterRegistry registry) {
    var metrics = new NodeMetrics(registry);
    metrics.add("active", "1 while this server runs a broker.", node.broker() != null ? 1 : 0);
    Role role = node.role();
    if (node.duty().isClustered() && role != Role.RECOVERING && role != Role.STOPPING) {
      metrics.addCluster(node.duty().cluster().status());
    }
  }

  private void addCluster(ClusterInfo cluster) {
    add(
        "cluster.leader",
        "1 while this node leads.",
        cluster.leader().equals(cluster.node()) ? 1 : 0);
    add(
        "cluster.has.leader",
        "1 while this node reaches a leader.",
        cluster.leader().isEmpty() ? 0 : 1);
    add("cluster.members", "The nodes of the cluster.", cluster.members().size());
    for (NodeInfo member : cluster.members()) {
      if (member.name().equals(cluster.node())) {
        add("cluster.term", "The election term of this node.", member.term());
        add(
            "cluster.commit.index",
            "The last entry that this node knows a majority to have.",
            member.committedIndex());
        add("cluster.applied.index", "The last entry in this node's store.", member.appliedIndex());
      }
      String[] tags = {"member", member.name()};
      add("cluster.member.up", "1 while that node leads or follows.", member.works() ? 1 : 0, tags);
      if (member.lag() >= 0) {
        add(
            "cluster.member.lag.entries",
            "How far that node is behind the leader.",
            member.lag(),
            tags);
      }
    }
  }

  private void add(String name, String meaning, long value, String... tags) {
    Gauge.builder("spillway." + name, () -> value)
        .description(meaning)
        .tags(tags)
        .register(registry);
  }
}
