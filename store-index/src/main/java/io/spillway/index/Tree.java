package io.spillway.index;

/**
 * A handle on one sorted tree of an {@link Index}, guarded by the index's lock. A row is the start
 * of a {@code long[]}: the key words, compared in order as signed numbers, then the value words.
 */
public final class Tree {
  private final PageSpace pages;
  private final BTree tree;

  Tree(PageSpace pages, BTree tree) {
    this.pages = pages;
    this.tree = tree;
  }

  /** Looks up the row's key, and fills in its value words if it is there. */
  public boolean get(long[] row) {
    check(row, tree.rowWords());
    return tree.get(row);
  }

  /** Inserts or overwrites a row, and returns whether it is new. A full disk changes nothing. */
  public boolean put(long[] row) {
    check(row, tree.rowWords());
    pages.makeRoom();
    return tree.put(row);
  }

  /** Removes the row with this key, if there is one, and fills in the value words that it had. */
  public boolean remove(long[] row) {
    check(row, tree.rowWords());
    pages.tryToMakeRoom();
    return tree.remove(row);
  }

  /** Copies rows, from the first whose key is at least {@code fromKey}, and returns how many. */
  public int scan(long[] fromKey, long[] into, int maxRows) {
    check(fromKey, tree.keyWords());
    check(into, (long) maxRows * tree.rowWords());
    return maxRows <= 0 ? 0 : tree.scan(fromKey, into, maxRows);
  }

  public boolean isEmpty() {
    pages.checkUsable();
    return tree.isEmpty();
  }

  /** Removes every row. Reads only the root and the branches. */
  public void clear() {
    pages.checkUsable();
    pages.tryToMakeRoom();
    tree.clear();
  }

  private void check(long[] array, long neededWords) {
    pages.checkUsable();
    if (array.length < neededWords) {
      throw new IllegalArgumentException(
          "The array has " + array.length + " words, and needs " + neededWords + ".");
    }
  }
}
