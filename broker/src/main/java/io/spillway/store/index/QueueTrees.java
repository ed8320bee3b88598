package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;

/**
 * Handles on one queue's trees. They only save look-ups, so the {@link Catalogue} caches them for a
 * few busy queues, and an idle queue costs no memory here.
 *
 * @param row a buffer for one row of {@code messages}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record QueueTrees(long queueId, Tree messages, Tree expiries, Tree dueTimes, long[] row) {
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
