package io.spillway.store.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One queue's changes that have not reached its tree. An add and its remove cancel here, so a
 * message that is consumed promptly never touches a page.
 */
final class PendingSet {
  private static final int SPARE_ARRIVALS = 16;

  private final KeyMap<IndexEntry> added = new KeyMap<>();

  /** The adds in their order, which is cheapest for a tree. Some may have been cancelled since. */
  private final List<IndexEntry> arrivals = new ArrayList<>();

  private long[] removed = new long[16];
  private int removedCount;

  void add(IndexEntry entry) {
    if (arrivals.size() > 4 * added.size() + SPARE_ARRIVALS) {
      arrivals.removeIf(this::isCancelled);
    }
    arrivals.add(entry);
    added.put(entry.key(), entry);
  }

  @SuppressWarnings("ReferenceEquality") // An equal entry may have taken its place.
  private boolean isCancelled(IndexEntry entry) {
    return added.get(entry.key()) != entry;
  }

  @Nullable IndexEntry find(long key) {
    return added.get(key);
  }

  /** Takes back a pending add, and returns it; null if there is none. */
  @Nullable IndexEntry cancel(long key) {
    return added.remove(key);
  }

  /** Queues a remove for the tree. */
  void remove(long key) {
    if (removedCount == removed.length) {
      removed = Arrays.copyOf(removed, 2 * removedCount);
    }
    removed[removedCount++] = key;
  }

  boolean hasRemovals() {
    return removedCount > 0;
  }

  void drainTo(LongConsumer remove, Consumer<IndexEntry> add) {
    for (int i = 0; i < removedCount; i++) {
      remove.accept(removed[i]);
    }
    for (IndexEntry entry : arrivals) {
      if (!isCancelled(entry)) {
        add.accept(entry);
      }
    }
  }
}
