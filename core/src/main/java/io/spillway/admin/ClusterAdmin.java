package io.spillway.admin;

/**
 * Watches and changes a cluster. Every method reports failure as an {@link AdminException}. A
 * change needs the right {@code manage} for {@code >}, and returns once it has been made.
 */
public interface ClusterAdmin {
  ClusterInfo status();

  /**
   * Hands leadership over.
   *
   * @param node empty for the follower that is furthest along
   */
  void transfer(String node);

  /**
   * Adds a node, which must be running, once it has caught up.
   *
   * @param member NAME=HOST:PORT
   */
  void add(String member);

  void remove(String node);
}
