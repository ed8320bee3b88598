package io.spillway.server.node;

/** What a server is doing. */
public enum Role {
  /** It is opening its store, or has just been elected and is opening its broker. */
  RECOVERING(false),
  /** It runs a single broker. */
  ACTIVE(true),
  /** It waits for another broker's data directory. */
  STANDBY(true),
  LEADER(true),
  /** It hears from a leader, and keeps up with it. */
  FOLLOWER(true),
  /** It hears from a leader, but is far behind it. */
  CATCHING_UP(false),
  /** It hears from no leader. */
  CANDIDATE(false),
  /** It waits for the other nodes of a new cluster, or copies the store from one of them. */
  JOINING(false),
  STOPPING(false);

  private final boolean ready;

  Role(boolean ready) {
    this.ready = ready;
  }

  /** Tells whether it serves clients or could take over, so that another server may be stopped. */
  public boolean isReady() {
    return ready;
  }
}
