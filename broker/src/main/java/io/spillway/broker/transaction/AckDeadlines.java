package io.spillway.broker.transaction;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * When the {@code ackTimeout} runs out for each message that a unit of work holds on disk. A row
 * stays until then, even if its message is acknowledged. Guarded by that unit.
 */
final class AckDeadlines {
  private final ScratchTree tree;
  private long lastMillis;

  AckDeadlines(Storage storage) {
    tree = ScratchTree.keptAtTheFloor(storage, 3, 0);
  }

  /** Returns {@link Timers#NEVER} if the message's queue has no timeout. */
  static long of(Receipt message) {
    long millis = message.queue().settings().ackTimeout().toMillis();
    return millis == 0 ? Timers.NEVER : message.deliveredAtMillis() + millis;
  }

  void add(Receipt message) {
    tree.put(of(message), message.queue().id(), message.key());
    lastMillis = Math.max(lastMillis, of(message));
  }

  boolean isLost() {
    return tree.isLost();
  }

  /**
   * Returns the first deadline. If they have been lost, it is the time by which all have passed.
   */
  long next() {
    long[] row = {0, 0, 0};
    if (tree.ceiling(row)) {
      return row[0];
    }
    return isLost() ? lastMillis : Timers.NEVER;
  }

  /** Returns the message whose deadline is first, if that has passed. */
  @Nullable MessageName firstOverdue(long now) {
    long[] row = {0, 0, 0};
    return tree.ceiling(row) && row[0] <= now ? new MessageName(row[1], row[2]) : null;
  }

  void removeFirst() {
    long[] row = {0, 0, 0};
    if (tree.ceiling(row)) {
      tree.remove(row);
    }
  }

  void drop() {
    tree.drop();
  }
}
