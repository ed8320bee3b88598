package io.spillway.admin;

import java.util.List;

/**
 * A cluster as one of its nodes sees it. Only the leader knows how far the others are.
 *
 * @param node the one that has answered
 * @param storeId the same on every node of one cluster
 * @param leader empty if that node hears from none
 * @param leaderUrl where the leader serves clients; empty if that is not known
 * @param commitIndex the last entry of the log that this node knows a majority to have
 * @param appliedIndex the last entry that is in this node's store
 */
public record ClusterStatus(
    String node,
    Role role,
    String storeId,
    long term,
    String leader,
    String leaderUrl,
    long commitIndex,
    long appliedIndex,
    List<Member> members) {
  /** Stands for a figure that the node which has answered cannot know. */
  public static final long UNKNOWN = -1;

  /** What a node is doing. */
  public enum Role {
    LEADER,
    FOLLOWER,
    /** It hears from no leader, and tries to have one elected. */
    CANDIDATE,
    /** It is new or far behind, and copies the store from another node. */
    CATCHING_UP,
    /** The leader has not heard from it for a while. */
    UNREACHABLE,
    UNKNOWN
  }

  /**
   * One node.
   *
   * @param address where the other nodes reach it
   * @param lagEntries how many committed entries it lacks
   * @param silenceMillis how long ago it was last heard from
   */
  public record Member(String name, String address, Role role, long lagEntries, long silenceMillis) {}
}
