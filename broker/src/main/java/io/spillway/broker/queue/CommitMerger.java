package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.store.index.IndexCleaner;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Moves the messages of committed large transactions into one queue's tree. The commit stored only
 * a pointer, so this follows it: in the background, or as far as a consumer needs.
 */
final class CommitMerger {
  private static final int PER_STEP = 1024;

  private final Contents contents;
  private @Nullable PriorityQueue<Run> runs;

  private record Run(long transactionId, StorageTier tier, long firstSequence, long nextKey) {}

  CommitMerger(Contents contents) {
    this.contents = contents;
  }

  void add(long transactionId, StorageTier tier, long firstSequence) {
    add(new Run(transactionId, tier, firstSequence, 0));
  }

  private void add(Run run) {
    runs = runs != null ? runs : new PriorityQueue<>(Comparator.comparingLong(Run::nextKey));
    runs.add(run);
  }

  /** Returns the key from which the queue still lacks messages, or {@link MessageKey#NONE}. */
  long frontier() {
    return runs == null ? MessageKey.NONE : runs.element().nextKey();
  }

  boolean isDone() {
    return runs == null;
  }

  /** If it throws, nothing has changed. */
  void step() {
    Run run = requireNonNull(runs).element();
    IndexCleaner.Merged absorbed =
        contents
            .queue
            .storage
            .store(run.tier())
            .mergeCommitted(run.transactionId(), contents.backlog.queueId(), PER_STEP);
    runs.remove();
    runs = runs.isEmpty() ? null : runs;
    if (absorbed.nextKey() != MessageKey.NONE) {
      add(new Run(run.transactionId(), run.tier(), run.firstSequence(), absorbed.nextKey()));
    }
    if (absorbed.entries().isEmpty()) {
      // The index was rebuilt meanwhile, and that moved them all.
      contents.rediscoverFrom(run.firstSequence());
    }
    int lane = -1;
    for (IndexEntry entry : absorbed.entries()) {
      contents.setTimers(entry.key(), entry.expiration(), entry.notBefore());
      contents.lookups.addStored(entry.key());
      if (entry.notBefore() == 0 && MessageKey.bucket(entry.key()) != lane) {
        lane = MessageKey.bucket(entry.key());
        contents.placeFrom(entry.key());
      }
    }
  }

  void clear() {
    runs = null;
  }
}
