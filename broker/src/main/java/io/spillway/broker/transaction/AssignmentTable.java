package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import io.spillway.link.AssignedConsumer.Ids;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which message each id stands for, in the order of the ids. The rows move to disk when they are
 * many, or when memory is short. Guarded by its {@link Assignments}.
 */
final class AssignmentTable {
  private static final int ROW_BYTES = 96;
  private static final int MAX_ROWS_IN_MEMORY = 8192;
  private static final int MIN_ROWS_TO_MOVE = 32;

  private final Storage storage;
  private final SessionBudgets.Budget budget;
  private final NavigableMap<Long, MessageName> inMemory = new TreeMap<>();
  private @Nullable ScratchTree onDisk;

  record Row(long id, MessageName message) {}

  AssignmentTable(Storage storage, SessionBudgets.Budget budget) {
    this.storage = storage;
    this.budget = budget;
  }

  void add(long id, MessageName message) {
    inMemory.put(id, message);
    budget.add(ROW_BYTES);
    if (inMemory.size() >= MAX_ROWS_IN_MEMORY
        || (inMemory.size() >= MIN_ROWS_TO_MOVE && budget.isExceeded())) {
      moveToDisk();
    }
  }

  private void moveToDisk() {
    ScratchTree tree = onDisk != null ? onDisk : ScratchTree.keptAtTheFloor(storage, 1, 2);
    onDisk = tree;
    inMemory.forEach((id, message) -> tree.put(id, message.queueId(), message.key()));
    clearMemory();
  }

  /** Returns the first row from an id up to another; null if there is none. */
  @Nullable Row first(long fromId, long lastId) {
    Map.Entry<Long, MessageName> cached = inMemory.ceilingEntry(fromId);
    Row first = cached == null ? null : new Row(cached.getKey(), cached.getValue());
    if (onDisk != null) {
      long[] row = {fromId, 0, 0};
      if (onDisk.ceiling(row) && (first == null || row[0] < first.id())) {
        first = new Row(row[0], new MessageName(row[1], row[2]));
      }
      if (onDisk.isLost()) {
        throw BrokerErrors.unavailable(
            "The disk has no room for the list of what this consumer has not acknowledged. Close the consumer, and its messages will come again.");
      }
    }
    return first != null && first.id() <= lastId ? first : null;
  }

  long count(Ids ids) {
    long count = 0;
    for (Row row = first(ids.first(), ids.last());
        row != null;
        row = row.id() == ids.last() ? null : first(row.id() + 1, ids.last())) {
      count++;
    }
    return count;
  }

  void remove(long id) {
    if (inMemory.remove(id) != null) {
      budget.add(-ROW_BYTES);
    } else if (onDisk != null && onDisk.remove(id, 0, 0) && onDisk.rows() == 0) {
      dropTree();
    }
  }

  boolean isEmpty() {
    return inMemory.isEmpty() && onDisk == null;
  }

  void clear() {
    clearMemory();
    dropTree();
  }

  private void clearMemory() {
    budget.add((long) -ROW_BYTES * inMemory.size());
    inMemory.clear();
  }

  private void dropTree() {
    if (onDisk != null) {
      onDisk.drop();
      onDisk = null;
    }
  }
}
