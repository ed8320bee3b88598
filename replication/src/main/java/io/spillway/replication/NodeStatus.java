package io.spillway.replication;

/**
 * What one node is doing. The indexes count the entries of the Raft log, and are -1 if unknown.
 *
 * @param address where the other nodes reach it
 * @param detail empty, or a sentence on what it is waiting for
 */
public record NodeStatus(
    String name,
    String address,
    String clientUrl,
    Role role,
    long term,
    long committedIndex,
    long appliedIndex,
    String detail) {

  /** The position of a role in this list is its number between nodes. */
  public enum Role {
    /** Its broker is serving. */
    LEADER,
    FOLLOWER,
    /** It is standing for election, or has won and is opening its broker. */
    CANDIDATE,
    /** It is forming the cluster, or copying or repairing its store. */
    JOINING,
    UNREACHABLE,
    STOPPED
  }
}
