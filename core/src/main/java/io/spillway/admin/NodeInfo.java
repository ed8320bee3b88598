package io.spillway.admin;

/**
 * One node of a cluster.
 *
 * @param address where the other nodes reach it
 * @param clientUrl where clients reach it; empty if that is not known
 * @param committedIndex the last entry of the log that it knows a majority to have
 * @param appliedIndex the last entry that is in its store
 * @param lag how many entries it is behind the leader; -1 if that is not known
 * @param detail empty, or a sentence about what it is waiting for
 */
public record NodeInfo(
    String name,
    String address,
    String clientUrl,
    Role role,
    long term,
    long committedIndex,
    long appliedIndex,
    long lag,
    String detail) {
  /** What a node is doing. */
  public enum Role {
    LEADER,
    FOLLOWER,
    /** It hears from no leader, and tries to have one elected. */
    CANDIDATE,
    /** It waits for a new cluster's other nodes, or copies the store from one of them. */
    JOINING,
    UNREACHABLE,
    STOPPED
  }

  /** Tells whether it counts towards a majority now. */
  public boolean works() {
    return role == Role.LEADER || role == Role.FOLLOWER;
  }
}
