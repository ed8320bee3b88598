package io.spillway.replication;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.jspecify.annotations.Nullable;

/**
 * The state machine as Ratis sees it, which only notes how far the log is committed. The {@link
 * Applier} reads the entries on a thread of its own, since Ratis would only log a failure to apply
 * one, and since a store that is opened again must go back a little.
 */
final class CommitTracker extends BaseStateMachine {
  private final RaftLogFiles files;
  private final Runnable onCommit;
  private final Runnable onElected;
  private final Runnable onChange;
  private volatile Snapshot snapshot;
  private volatile @Nullable Path syncedSegment;
  private volatile @Nullable RuntimeException failure;

  CommitTracker(
      RaftLogFiles files,
      Snapshot snapshot,
      Runnable onCommit,
      Runnable onElected,
      Runnable onChange) {
    this.files = files;
    this.snapshot = snapshot;
    this.onCommit = onCommit;
    this.onElected = onElected;
    this.onChange = onChange;
    if (snapshot.index() >= 0) {
      setLastAppliedTermIndex(TermIndex.valueOf(snapshot.term(), snapshot.index()));
    }
  }

  long committedIndex() {
    return getLastAppliedTermIndex().getIndex();
  }

  Snapshot snapshot() {
    return snapshot;
  }

  void setSnapshot(Snapshot saved) {
    snapshot = saved;
  }

  /** Returns why Ratis cannot go on; null if it can. */
  @Nullable RuntimeException failure() {
    return failure;
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    notifyTermIndexUpdated(entry.getTerm(), entry.getIndex());
    return CompletableFuture.completedFuture(Message.EMPTY);
  }

  @Override
  public void notifyTermIndexUpdated(long term, long index) {
    updateLastAppliedTermIndex(term, index);
    onCommit.run();
  }

  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    Snapshot latest = snapshot;
    return latest.index() < 0 ? null : new Marker(TermIndex.valueOf(latest.term(), latest.index()));
  }

  private record Marker(TermIndex at) implements SnapshotInfo {
    @Override
    public TermIndex getTermIndex() {
      return at;
    }

    @Override
    public List<FileInfo> getFiles() {
      return List.of();
    }
  }

  /** Ratis calls this before each sync of its log. A new segment's name must be durable by then. */
  @Override
  public CompletableFuture<Void> flush(long index) {
    Path known = syncedSegment;
    if (known == null || !Files.exists(known)) {
      syncedSegment = files.openSegment().orElse(null);
      files.sync();
    }
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Void> truncate(long index) {
    syncedSegment = null; // The next segment may have the same name.
    return CompletableFuture.completedFuture(null);
  }

  /** The leader also says this to every follower that it is unsure of, however little it lacks. */
  @Override
  public CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(
      RoleInfoProto leader, TermIndex firstInLog) {
    if (committedIndex() + 1 >= firstInLog.getIndex()) {
      return CompletableFuture.completedFuture(null);
    }
    fail(
        new CopyNeededException("The leader no longer has the entries that this node has missed."));
    return new CompletableFuture<>(); // This server is closed for the copy, and a new one started.
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    fail(
        new ClusterException(
            "The Raft log cannot be written (%s). Check the disk, and start the node again."
                .formatted(cause),
            cause));
  }

  /** Ratis calls this before a new leader sends anything, and does not go on if it throws. */
  @Override
  public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
    try {
      if (leader.equals(self.getPeerId())) {
        onElected.run();
      }
    } catch (RuntimeException e) {
      fail(e);
      throw e;
    }
    onChange.run();
  }

  @Override
  public void notifyNotLeader(Collection<TransactionContext> pending) {
    onChange.run();
  }

  private void fail(RuntimeException cause) {
    failure = cause;
    onChange.run();
  }
}
