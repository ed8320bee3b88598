package io.spillway.broker.transaction;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * The window of duplicate ids of every destination, and the claims of open transactions, in trees
 * behind a bounded page cache. The file is scratch: the markers are the truth, and it is built from
 * them. Guarded by {@link DuplicateIds}.
 */
final class DuplicateIdIndex implements AutoCloseable {
  /** The owner of an id whose message has been committed. */
  static final long COMMITTED = 0;

  /** The owner of an id that is not known. */
  static final long NOBODY = -1;

  /** When there are too many ids in all, a window with more than this gives way first. */
  private static final int SMALL_WINDOW = 1000;

  private static final long FIRST = Long.MIN_VALUE;

  private final Index index;
  private final int window;

  /** (high, low) to (owner, use, window, age). An id's age is 0 until it is committed. */
  private final Tree ids;

  /** (window, age) to (high, low). */
  private final Tree byWindow;

  /** Age to window. Ages count up, so the first row is the oldest id of all. */
  private final Tree byAge;

  /** Window to how many ids it has. */
  private final Tree sizes;

  /** (owner, order) to (high, low). */
  private final Tree claims;

  private final Map<Long, Long> largeWindows = new HashMap<>();
  private long lastNumber;
  private long committed;
  private long forgottenEarly;

  DuplicateIdIndex(Index index, int window) {
    this.index = index;
    this.window = window;
    this.ids = index.tree(1, 2, 4);
    this.byWindow = index.tree(2, 2, 2);
    this.byAge = index.tree(3, 1, 1);
    this.sizes = index.tree(4, 1, 1);
    this.claims = index.tree(5, 2, 2);
  }

  /** Returns how many ids are in the windows. */
  long size() {
    return committed;
  }

  /** Returns how many ids have been forgotten before their own window was full. */
  long forgottenEarly() {
    return forgottenEarly;
  }

  long ownerOf(DuplicateId id) {
    long[] row = rowOf(id.high(), id.low());
    return ids.get(row) ? row[2] : NOBODY;
  }

  /** Tells whether this very use is claimed or in a window, so that its marker must stay. */
  boolean needs(DuplicateId id) {
    long[] row = rowOf(id.high(), id.low());
    return ids.get(row) && row[3] == id.use();
  }

  /** Claims an id that is not known, for an owner above zero. */
  void claim(long owner, DuplicateId id) {
    ids.put(new long[] {id.high(), id.low(), owner, id.use(), id.window(), 0});
    claims.put(new long[] {owner, ++lastNumber, id.high(), id.low()});
  }

  /** Puts an owner's ids in their windows, or forgets them. */
  void decide(long owner, boolean commit, long capacity) {
    long[] claim = new long[4];
    while (claims.scan(new long[] {owner, FIRST}, claim, 1) == 1 && claim[0] == owner) {
      claims.remove(claim);
      long[] row = rowOf(claim[2], claim[3]);
      if (commit && ids.get(row)) {
        add(new DuplicateId(row[0], row[1], row[4], row[3]), capacity);
      } else {
        ids.remove(row);
      }
    }
  }

  /** Takes up a stored marker. Of two for one id, the later counts. */
  void restore(DuplicateId id, long capacity) {
    long[] row = rowOf(id.high(), id.low());
    if (ids.get(row)) {
      if (row[2] != COMMITTED) {
        return; // Its claim is about to be decided.
      }
      remove(row[4], row[5]);
    }
    add(id, capacity);
  }

  private void add(DuplicateId id, long capacity) {
    long age = ++lastNumber;
    ids.put(new long[] {id.high(), id.low(), COMMITTED, id.use(), id.window(), age});
    byWindow.put(new long[] {id.window(), age, id.high(), id.low()});
    byAge.put(new long[] {age, id.window()});
    if (resize(id.window(), 1) > window) {
      removeOldestOf(id.window());
    } else if (committed > capacity) {
      removeOldestOf(windowThatGivesWay());
      forgottenEarly++;
    }
  }

  /** Busy destinations pay for a shortage, so that they cannot push out the ids of a quiet one. */
  private long windowThatGivesWay() {
    if (!largeWindows.isEmpty()) {
      return Collections.max(largeWindows.entrySet(), Map.Entry.comparingByValue()).getKey();
    }
    long[] oldest = new long[2];
    byAge.scan(new long[] {FIRST}, oldest, 1);
    return oldest[1];
  }

  private void removeOldestOf(long windowId) {
    long[] oldest = new long[4];
    byWindow.scan(new long[] {windowId, FIRST}, oldest, 1);
    remove(windowId, oldest[1]);
  }

  private void remove(long windowId, long age) {
    long[] row = {windowId, age, 0, 0};
    byWindow.remove(row);
    byAge.remove(new long[] {age, 0});
    ids.remove(rowOf(row[2], row[3]));
    resize(windowId, -1);
  }

  private long resize(long windowId, int change) {
    long[] row = {windowId, 0};
    sizes.get(row);
    long size = row[1] + change;
    if (size == 0) {
      sizes.remove(row);
    } else {
      sizes.put(new long[] {windowId, size});
    }
    if (size > SMALL_WINDOW) {
      largeWindows.put(windowId, size);
    } else {
      largeWindows.remove(windowId);
    }
    committed += change;
    return size;
  }

  private static long[] rowOf(long high, long low) {
    return new long[] {high, low, 0, 0, 0, 0};
  }

  @Override
  public void close() {
    index.close();
  }
}
