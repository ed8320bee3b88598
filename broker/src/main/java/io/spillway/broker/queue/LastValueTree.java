package io.spillway.broker.queue;

import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import io.spillway.store.index.MessageKey;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the newest message for each value in a last-value queue. A row outlives its message until
 * it is swept, so that an acknowledgement needs no knowledge of properties. Guarded by the queue's
 * monitor.
 */
final class LastValueTree {
  private static final int ROWS_PER_SWEEP = 4;

  private final ScratchTree tree;
  private LastValueHash sweepFrom = new LastValueHash(0, 0);

  /**
   * A message that has a value.
   *
   * @param enteredMillis when it could first be delivered
   * @param delayed whether it was sent with a delivery delay
   */
  record Version(long key, long enteredMillis, boolean delayed) {
    /** The order of sending decides, except that a delayed message counts from when it is due. */
    boolean supersedes(Version other) {
      return MessageKey.sequence(key) < MessageKey.sequence(other.key)
          ? delayed && enteredMillis > other.enteredMillis
          : !other.delayed || other.enteredMillis <= enteredMillis;
    }
  }

  LastValueTree(Storage storage) {
    tree = ScratchTree.keptAtTheFloor(storage, 2, 2);
  }

  boolean isLost() {
    return tree.isLost();
  }

  long rows() {
    return tree.rows();
  }

  @Nullable Version get(LastValueHash value) {
    long[] row = {value.high(), value.low(), 0, 0};
    return tree.get(row) ? new Version(row[2], row[3] >> 1, (row[3] & 1) != 0) : null;
  }

  void put(LastValueHash value, Version version) {
    long entered = version.enteredMillis() << 1 | (version.delayed() ? 1 : 0);
    tree.put(value.high(), value.low(), version.key(), entered);
  }

  /** Looks at the next few rows, and removes those whose messages have gone. */
  void sweep(LongPredicate exists) {
    for (int i = 0; i < ROWS_PER_SWEEP; i++) {
      long[] row = {sweepFrom.high(), sweepFrom.low(), 0, 0};
      if (!tree.ceiling(row)) {
        sweepFrom = new LastValueHash(0, 0);
        return;
      }
      sweepFrom = new LastValueHash(row[0], row[1] + 1);
      if (!exists.test(row[2])) {
        tree.remove(row);
      }
    }
  }

  void drop() {
    tree.drop();
  }
}
