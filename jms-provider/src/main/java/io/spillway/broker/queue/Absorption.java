package io.spillway.broker.queue;

import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Settlement;
import io.spillway.store.index.Timer;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Moves the messages of committed large transactions into one queue's tree. The commit stored only
 * a pointer, so this follows it: in the background, or as far as a consumer needs.
 */
final class Absorption {
  private static final int PER_STEP = 1024;

  private final Storage storage;
  private final Contents contents;
  private final PriorityQueue<Run> runs =
      new PriorityQueue<>(Comparator.comparingLong(Run::nextKey));

  private record Run(long transactionId, Home home, long firstSequence, long nextKey) {}

  Absorption(Storage storage, Contents contents) {
    this.storage = storage;
    this.contents = contents;
  }

  void add(long transactionId, Home home, long firstSequence) {
    runs.add(new Run(transactionId, home, firstSequence, 0));
  }

  /** Returns the key from which the queue still lacks messages, or {@link MessageKey#NONE}. */
  long frontier() {
    Run first = runs.peek();
    return first == null ? MessageKey.NONE : first.nextKey();
  }

  boolean isDone() {
    return runs.isEmpty();
  }

  void step() {
    Run run = runs.element();
    Settlement.Absorbed absorbed =
        storage.store(run.home()).absorb(run.transactionId(), contents.backlog.queueId(), PER_STEP);
    runs.remove();
    if (absorbed.nextKey() != MessageKey.NONE) {
      runs.add(new Run(run.transactionId(), run.home(), run.firstSequence(), absorbed.nextKey()));
    }
    if (absorbed.entries().isEmpty()) {
      // The index was rebuilt meanwhile, and that moved them all.
      contents.rediscoverFrom(run.firstSequence());
      contents.nextDue = Timer.FIRST;
    }
    int lane = -1;
    for (IndexEntry entry : absorbed.entries()) {
      contents.setTimers(entry.key(), entry.expiration(), entry.gate());
      if (entry.gate() == 0 && MessageKey.lane(entry.key()) != lane) {
        lane = MessageKey.lane(entry.key());
        contents.placeFrom(entry.key());
      }
    }
    if (!contents.lookups.isEmpty()) {
      contents.lookups.addStored(
          absorbed.entries().stream().map(entry -> new StoredEntry(entry, run.home())).toList());
    }
  }

  void clear() {
    runs.clear();
  }
}
