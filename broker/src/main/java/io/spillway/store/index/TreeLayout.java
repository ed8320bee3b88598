package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import java.util.Arrays;
import java.util.function.Consumer;

/** Lists the B+trees of the index: the id of each, and what its rows map. */
final class TreeLayout {
  private static final int PER_OWNER = 4;
  private static final int ROWS_PER_SCAN = 256;

  private TreeLayout() {}

  /** Queue id to definition location and length, message count and bytes, horizon, deleted. */
  static Tree queues(Index index) {
    return index.tree(-1, 1, QueueIndex.ROW_WORDS - 1);
  }

  /** Transaction id to state and first sequence, while its tree has rows. */
  static Tree transactions(Index index) {
    return index.tree(-2, 1, 2);
  }

  /** Transaction id to first sequence and the segment of its commit, while that is in the log. */
  static Tree commits(Index index) {
    return index.tree(-3, 1, 2);
  }

  /** Segment number to live bytes and size. */
  static Tree usage(Index index) {
    return index.tree(-4, 1, 2);
  }

  /** A record's location to the body that it points to, and the number of its entries. */
  static Tree bodiesByLocation(Index index) {
    return index.tree(-5, 1, 4);
  }

  /** A body's id to its length, and the number of live records that point to it. */
  static Tree bodiesById(Index index) {
    return index.tree(-6, 2, 2);
  }

  /**
   * Handles on one queue's trees. They only save look-ups, so the {@link Catalogue} caches them for
   * a few busy queues, and an idle queue costs no memory here.
   *
   * @param messages message key to {@link IndexEntry}
   * @param expiries expiration time and message key
   * @param dueTimes end of delay and message key
   * @param row a buffer for one row of {@code messages}
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record QueueTrees(long queueId, Tree messages, Tree expiries, Tree dueTimes, long[] row) {}

  static QueueTrees queue(Index index, long queueId) {
    return new QueueTrees(
        queueId,
        index.tree(queueId * PER_OWNER, 1, IndexEntry.VALUE_WORDS),
        index.tree(queueId * PER_OWNER + 1, 2, 0),
        index.tree(queueId * PER_OWNER + 2, 2, 0),
        new long[1 + IndexEntry.VALUE_WORDS]);
  }

  /** Queue and message key to {@link IndexEntry}. */
  static Tree transaction(Index index, long transactionId) {
    return index.tree(transactionId * PER_OWNER + 3, 2, IndexEntry.VALUE_WORDS);
  }

  /** Visits each row of a tree whose key is one word. */
  static void forEach(Tree tree, int rowWords, Consumer<long[]> action) {
    long[] from = {Long.MIN_VALUE};
    long[] rows = new long[ROWS_PER_SCAN * rowWords];
    for (int count = ROWS_PER_SCAN; count == ROWS_PER_SCAN; ) {
      count = tree.scan(from, rows, ROWS_PER_SCAN);
      for (int at = 0; at < count * rowWords; at += rowWords) {
        action.accept(Arrays.copyOfRange(rows, at, at + rowWords));
        from[0] = rows[at] + 1;
      }
    }
  }
}
