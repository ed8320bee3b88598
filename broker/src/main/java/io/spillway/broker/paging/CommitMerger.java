package io.spillway.broker.paging;

import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.IndexCleaner;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Merges the index entries of committed large transactions into one queue's tree. Such a commit
 * stores only a pointer, so the entries are moved later: in the background, or as far as a consumer
 * needs them.
 */
public final class CommitMerger {
  private static final int PER_STEP = 1024;

  private final Backlog backlog;
  private final PriorityQueue<Run> runs =
      new PriorityQueue<>(Comparator.comparingLong(Run::nextKey));

  private record Run(long transactionId, StorageTier tier, long firstSequence, long nextKey) {}

  /** The messages that a step has merged, and the first sequence of their commit. */
  public record Step(List<IndexEntry> entries, long firstSequence) {}

  public CommitMerger(Backlog backlog) {
    this.backlog = backlog;
  }

  public void add(long transactionId, StorageTier tier, long firstSequence) {
    runs.add(new Run(transactionId, tier, firstSequence, 0));
  }

  /** Returns the key from which the queue still lacks messages. */
  public long nextKey() {
    return runs.element().nextKey();
  }

  public boolean isDone() {
    return runs.isEmpty();
  }

  /** Merges the next few messages. If it throws, nothing has changed. */
  public Step step() {
    Run run = runs.element();
    IndexCleaner.Merged merged =
        backlog.store(run.tier()).mergeCommitted(run.transactionId(), backlog.queueId(), PER_STEP);
    runs.remove();
    if (merged.nextKey() != MessageKey.NONE) {
      runs.add(new Run(run.transactionId(), run.tier(), run.firstSequence(), merged.nextKey()));
    }
    return new Step(merged.entries(), run.firstSequence());
  }
}
