package io.spillway.broker.log;

import io.spillway.store.MessageStore;
import io.spillway.store.Replicator;
import io.spillway.store.body.BodyStore;
import org.jspecify.annotations.Nullable;

/** How a cluster's node has its stores opened, as leader or as follower. */
public interface ClusterRole {
  /** That of a single broker. */
  ClusterRole NONE = new ClusterRole() {};

  /** Returns null unless the node leads. */
  default @Nullable Replicator replicator() {
    return null;
  }

  default CommitLog commitLog(MessageStore journal) {
    return new LocalCommitLog(journal);
  }

  /** Takes the stores once they are recovered, and before any body file can be collected. */
  default void attach(MessageStore journal, BodyStore bodies) {}
}
