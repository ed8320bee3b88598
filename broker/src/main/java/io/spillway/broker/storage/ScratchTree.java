package io.spillway.broker.storage;

import io.spillway.index.Tree;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A B+tree in the {@link ScratchFile}, for data that can be worked out again. It never throws. If
 * the disk fails or is at its floor, the tree is {@linkplain #isLost lost} and seems empty from
 * then on, so check that after reading it. Guarded by its queue's monitor.
 */
public final class ScratchTree {
  private static final int ROW_BYTES = 64;

  private final ScratchFile file;
  private final Storage storage;
  private final int keyWords;
  private final int valueWords;
  private @Nullable Tree tree;
  private long generation;
  private long rows;
  private boolean lost;
  private boolean keptAtTheFloor;

  public ScratchTree(Storage storage, int keyWords, int valueWords) {
    this.file = storage.scratch();
    this.storage = storage;
    this.keyWords = keyWords;
    this.valueWords = valueWords;
  }

  /** Returns a tree that consuming depends on, and that so may grow to the second threshold. */
  public static ScratchTree keptAtTheFloor(Storage storage, int keyWords, int valueWords) {
    var tree = new ScratchTree(storage, keyWords, valueWords);
    tree.keptAtTheFloor = true;
    return tree;
  }

  public long rows() {
    return rows;
  }

  public boolean isLost() {
    return lost || (tree != null && generation != file.generation());
  }

  public void put(long... row) {
    synchronized (file) {
      if (!isLost() && !file.fitsInCache() && !hasDiskForRow()) {
        drop();
      }
      if (!lost && tree == null) {
        generation = file.generation();
        tree = file.newTree(keyWords, valueWords);
        lost = tree == null;
      }
      count(use(open -> open.put(row)) ? 1 : 0);
    }
  }

  private boolean hasDiskForRow() {
    DiskFloor floor = storage.diskFloor();
    return keptAtTheFloor ? floor.admitOptionalWrite(ROW_BYTES) : floor.admit(ROW_BYTES);
  }

  /** Looks up a row's key, and fills in its value if it is there. */
  public boolean get(long... row) {
    return use(open -> open.get(row));
  }

  /** Removes the row with a key, and fills in the value that it had. */
  public boolean remove(long... row) {
    synchronized (file) {
      boolean removed = use(open -> open.remove(row));
      count(removed ? -1 : 0);
      return removed;
    }
  }

  /** Replaces a row by the first whose key is at least its own, and tells whether there is one. */
  public boolean ceiling(long[] row) {
    return use(open -> open.scan(row.clone(), row, 1) == 1);
  }

  /** Frees its pages. It counts as lost afterwards. */
  public void drop() {
    synchronized (file) {
      if (use(ScratchTree::clear)) {
        count(-rows);
        file.treeDropped();
      }
      lost = true;
    }
  }

  private static boolean clear(Tree tree) {
    tree.clear();
    return true;
  }

  private void count(long change) {
    rows += change;
    file.countRows(change);
  }

  private boolean use(Predicate<Tree> action) {
    synchronized (file) {
      Tree open = tree;
      return open != null && !isLost() && file.attempt(() -> action.test(open));
    }
  }
}
