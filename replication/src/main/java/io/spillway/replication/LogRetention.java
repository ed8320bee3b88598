package io.spillway.replication;

/**
 * Decides how much of the Raft log a node keeps for others that are behind. Left to itself, Ratis
 * would keep everything for a node that is dead.
 */
final class LogRetention {
  /** What is kept beyond {@code cluster.logRetention} for a node that is alive and catching up. */
  private static final long EXTRA_BYTES = 256 << 20;

  /** Ratis keeps about 250 bytes of heap for each entry. This lets that be a tenth of the heap. */
  private static final long MAX_ENTRIES = Runtime.getRuntime().maxMemory() / 2500;

  private LogRetention() {}

  static long lastIndexToPurge(LocalNode node, RaftNode raft) {
    long bytes = node.settings().logRetention();
    long usual = raft.files().lastIndexBeyond(bytes, MAX_ENTRIES);
    long needed =
        node.peers().reports().stream()
            .mapToLong(NodeReport::neededIndex)
            .min()
            .orElse(Long.MAX_VALUE);
    long last =
        needed > usual
            ? usual
            : Math.max(
                needed - 1, raft.files().lastIndexBeyond(bytes + EXTRA_BYTES, 2 * MAX_ENTRIES));
    return Math.min(last, raft.snapshot().index() - 1);
  }
}
