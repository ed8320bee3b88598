package io.spillway.broker.paging;

import static java.util.Objects.requireNonNull;

import io.spillway.store.index.MessageKey;
import org.jspecify.annotations.Nullable;

/**
 * The cached messages of one priority: every waiting message below {@link #spilledFrom}, in key
 * order. They are in an array that is cheap to change at both ends, where nearly all traffic is.
 */
public final class PriorityBucket {
  private static final @Nullable QueueEntry[] EMPTY = {};

  /** Stands for every bucket that has nothing, in memory or on disk. It is never changed. */
  static final PriorityBucket NONE = new PriorityBucket();

  private static final int MIN_CAPACITY = 4;
  private static final int KEPT_CAPACITY = 256;

  private @Nullable QueueEntry[] slots = EMPTY;
  private int first;
  private int end;

  /** Waiting messages from this key on are on disk only. */
  private long spilledFrom = MessageKey.NONE;

  public int size() {
    return end - first;
  }

  public long spilledFrom() {
    return spilledFrom;
  }

  void setSpilledFrom(long key) {
    spilledFrom = key;
  }

  public boolean isSpilled() {
    return spilledFrom != MessageKey.NONE;
  }

  public QueueEntry get(int index) {
    return requireNonNull(slots[first + index]);
  }

  /** Returns the index of the first entry whose key is at least this one. */
  public int ceiling(long key) {
    if (size() == 0 || key <= get(0).key()) {
      return 0;
    }
    int low = key > get(size() - 1).key() ? size() : 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (get(middle).key() < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  public @Nullable QueueEntry find(long key) {
    int index = ceiling(key);
    return index < size() && get(index).key() == key ? get(index) : null;
  }

  void insert(QueueEntry entry) {
    int index = ceiling(entry.key());
    boolean nearFront = index < size() / 2;
    if (nearFront ? first == 0 : end == slots.length) {
      recentre();
    }
    if (nearFront) {
      System.arraycopy(slots, first, slots, first - 1, index);
      first--;
    } else {
      System.arraycopy(slots, first + index, slots, first + index + 1, size() - index);
      end++;
    }
    slots[first + index] = entry;
  }

  QueueEntry remove(int index) {
    QueueEntry entry = get(index);
    if (index <= size() / 2) {
      System.arraycopy(slots, first, slots, first + 1, index);
      slots[first++] = null;
    } else {
      System.arraycopy(slots, first + index + 1, slots, first + index, size() - index - 1);
      slots[--end] = null;
    }
    if (slots.length > KEPT_CAPACITY && size() < slots.length / 16) {
      recentre();
    }
    return entry;
  }

  /** Frees the array if it is much larger than the messages need. */
  void shrink() {
    if (slots.length > 2 * MIN_CAPACITY + 6 * size()) {
      recentre();
    }
  }

  /** Moves the entries to an array with room on both sides, and most of it behind them. */
  private void recentre() {
    int size = size();
    @Nullable QueueEntry[] moved = new QueueEntry[MIN_CAPACITY + 3 * size];
    int start = 1 + size / 2;
    System.arraycopy(slots, first, moved, start, size);
    slots = moved;
    first = start;
    end = start + size;
  }
}
