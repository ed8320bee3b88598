package io.spillway.store.index;

import java.util.ArrayList;
import java.util.List;

/**
 * Empties deleted queues and ended transactions out of the index, in bounded steps. It writes
 * nothing to the journal, since a replay of the delete, commit or rollback would do the same work.
 */
public final class IndexCleaner {
  private static final int ROWS_PER_STEP = 1024;

  /** Bounds the pages that one step can dirty, however many transactions end together. */
  private static final int TRANSACTIONS_PER_STEP = 16;

  private final Catalogue catalogue;

  /**
   * Messages that have moved from a committed transaction into a queue.
   *
   * @param nextKey the lowest key that has yet to move, or {@link MessageKey#NONE}
   */
  public record Merged(List<IndexEntry> entries, long nextKey) {}

  public IndexCleaner(Catalogue catalogue) {
    this.catalogue = catalogue;
  }

  /** Moves at most {@code limit} of a committed transaction's messages into a queue, in order. */
  public Merged mergeCommitted(long transactionId, long queueId, int limit) {
    TransactionIndex transaction = catalogue.findTransaction(transactionId);
    List<IndexEntry> moved = new ArrayList<>();
    if (transaction == null) {
      return new Merged(moved, MessageKey.NONE);
    }
    for (TransactionIndex.Row row : transaction.rows(queueId, false, 0, limit + 1)) {
      if (row.queueId() != queueId || row.held()) {
        break;
      }
      if (moved.size() == limit) {
        return new Merged(moved, row.entry().key() + transaction.firstSequence());
      }
      moved.add(resolveAdded(transaction, row));
    }
    return new Merged(moved, MessageKey.NONE);
  }

  /**
   * Does a piece of the work, and tells whether there was any.
   *
   * @param merging whether to move committed messages into their queues too. While the broker runs,
   *     each queue does that itself, through {@link #mergeCommitted}.
   */
  public boolean step(boolean merging) {
    boolean worked = false;
    int cleaned = 0;
    for (TransactionIndex transaction : List.copyOf(catalogue.transactions())) {
      if (transaction.state() != TransactionIndex.State.OPEN && cleanUp(transaction, merging)) {
        worked = true;
        if (++cleaned == TRANSACTIONS_PER_STEP) {
          break;
        }
      }
    }
    int budget = ROWS_PER_STEP;
    while (budget > 0 && !catalogue.deletedQueues().isEmpty()) {
      QueueIndex queue = catalogue.deletedQueues().iterator().next();
      List<IndexEntry> entries = queue.entries(0, MessageKey.NONE, budget);
      entries.forEach(entry -> queue.remove(entry.key()));
      if (queue.count() == 0) {
        catalogue.drop(queue);
      }
      budget -= 1 + entries.size();
      worked = true;
    }
    return worked;
  }

  private boolean cleanUp(TransactionIndex transaction, boolean merging) {
    catalogue.flushPending();
    if (transaction.isEmpty()) {
      catalogue.drop(transaction);
      return true;
    }
    boolean committed = transaction.state() == TransactionIndex.State.COMMITTED;
    List<TransactionIndex.Row> rows = transaction.rows(0, false, 0, 1);
    while (!rows.isEmpty() && committed && !merging && isLeftToQueue(rows.get(0))) {
      rows = transaction.rows(rows.get(0).queueId(), true, 0, 1);
    }
    if (rows.isEmpty()) {
      return false;
    }
    TransactionIndex.Row first = rows.get(0);
    for (TransactionIndex.Row row :
        transaction.rows(first.queueId(), first.held(), 0, ROWS_PER_STEP)) {
      if (row.held()) {
        resolveHeld(transaction, row, committed);
      } else if (!committed || merging || !isLeftToQueue(row)) {
        resolveAdded(transaction, row);
      }
    }
    return true;
  }

  private boolean isLeftToQueue(TransactionIndex.Row row) {
    return !row.held() && catalogue.queue(row.queueId()) != null;
  }

  private IndexEntry resolveAdded(TransactionIndex transaction, TransactionIndex.Row row) {
    transaction.removeAdded(row.queueId(), row.entry().key());
    IndexEntry entry = row.entry().withKey(row.entry().key() + transaction.firstSequence());
    QueueIndex queue = catalogue.queue(row.queueId());
    if (queue == null || transaction.state() != TransactionIndex.State.COMMITTED) {
      return entry;
    }
    if (queue.definitionLocation() != 0) {
      queue.add(entry);
    } else {
      // A replay may have brought back a deleted queue. A branch that is committed after a restart
      // reserves no sequences for what it sent there, so another's message may have the same key.
      queue.replace(entry);
    }
    return entry;
  }

  private void resolveHeld(
      TransactionIndex transaction, TransactionIndex.Row row, boolean committed) {
    transaction.removeHeld(row.queueId(), row.entry().key());
    QueueIndex queue = catalogue.queue(row.queueId());
    if (queue != null) {
      if (committed) {
        queue.remove(row.entry().key());
      } else {
        queue.replace(row.entry().withState(row.entry().deliveries(), 0, 0));
      }
    }
  }
}
