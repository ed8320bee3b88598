package io.spillway.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.UUID;

/**
 * Keeps a node from voting twice in one term. Ratis's own file of the term and the vote has no
 * checksum, its rename is never synced, and a write to a full disk leaves it empty. So the last
 * term in which the node has voted or led is also saved here, before anybody hears of it, and each
 * start makes Ratis's file anew. Thread-safe.
 */
final class RaftVotes {
  private final NodeFiles files;
  private final Path ownFile;
  private final Path ratisFile;
  private long lastVotedTerm;

  RaftVotes(NodeFiles files, UUID clusterId) {
    this.files = files;
    this.ownFile = files.raftFolder().resolve("voted");
    this.ratisFile = files.raftLogFolder(clusterId).resolve("raft-meta");
  }

  /**
   * Returns once it is durable that the node has given its vote in a term, to itself or another.
   */
  synchronized void record(long term) {
    if (term > lastVotedTerm) {
      files.write(ownFile, out -> out.writeLong(term));
      lastVotedTerm = term;
    }
  }

  /**
   * Writes Ratis's file for a start, with the vote of its term used up.
   *
   * @param leastTerm that of the last entry that the node has
   * @throws CopyNeededException if both files are damaged
   */
  void restore(long leastTerm, String ownId) {
    Optional<Long> voted = files.read(ownFile, DataInput::readLong);
    OptionalLong current = termOfRatis();
    if (voted.isEmpty() && current.isEmpty() && files.bytesOf(ownFile).length > 0) {
      throw new CopyNeededException("Both %s and %s are damaged.".formatted(ownFile, ratisFile));
    }
    long term = Math.max(leastTerm, Math.max(voted.orElse(0L), current.orElse(0)));
    record(term);
    files.replace(
        ratisFile, String.join("\n", "term=" + term, "votedFor=" + ownId, "").getBytes(UTF_8));
  }

  private OptionalLong termOfRatis() {
    var meta = new Properties();
    try {
      meta.load(new ByteArrayInputStream(files.bytesOf(ratisFile)));
      return OptionalLong.of(Long.parseLong(meta.getProperty("term", "")));
    } catch (IOException | IllegalArgumentException e) {
      return OptionalLong.empty();
    }
  }
}
