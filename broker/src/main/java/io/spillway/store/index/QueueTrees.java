package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;

/**
 * The handles on one queue's trees. They only save look-ups, so the {@link Catalogue} keeps a few
 * for the queues in use, and an idle queue has none.
 *
 * @param row a buffer for one row of {@code messages}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record QueueTrees(long queueId, Tree messages, Tree expiries, Tree dues, long[] row) {
  static final int ROW_WORDS = 1 + IndexEntry.VALUE_WORDS;

  static QueueTrees of(Index index, long queueId) {
    return new QueueTrees(
        queueId,
        TreeLayout.messages(index, queueId),
        TreeLayout.timers(index, queueId, Timer.Kind.EXPIRY),
        TreeLayout.timers(index, queueId, Timer.Kind.DUE),
        new long[ROW_WORDS]);
  }
}
