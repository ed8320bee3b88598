package io.spillway.admin;

import java.util.List;

/**
 * A cluster as one of its nodes sees it, after asking each of the others.
 *
 * @param node the one that has answered
 * @param leader empty if that node knows of none
 */
public record ClusterInfo(String clusterId, String node, String leader, List<NodeInfo> members) {}
