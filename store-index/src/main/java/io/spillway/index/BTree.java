package io.spillway.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One paged B+tree: finds rows, and makes the changes that stay within a leaf. The others go to
 * {@link TreeReshaper}. Guarded by the index's lock.
 *
 * <p>It remembers its root and the last leaf used, so a run of neighbouring keys costs no descent.
 * Both are page numbers, which pin no memory, and are forgotten when any tree changes shape.
 */
final class BTree {
  private final PageSpace pages;

  /** Maps the ids of trees to their roots. The catalogue's own root is in the metadata page. */
  private final @Nullable BTree catalogue;

  private final long id;
  private final int keyWords;
  private final int valueWords;

  private long shapeVersion = -1;
  private long root;
  private long lastLeaf;

  // The keys that belong in the last leaf: from lowKey up to, but not including, highKey.
  private final long[] lowKey;
  private final long[] highKey;
  private boolean hasHighKey;

  BTree(PageSpace pages, @Nullable BTree catalogue, long id, int keyWords, int valueWords) {
    this.pages = pages;
    this.catalogue = catalogue;
    this.id = id;
    this.keyWords = keyWords;
    this.valueWords = valueWords;
    this.lowKey = new long[keyWords];
    this.highKey = new long[keyWords];
  }

  static BTree catalogue(PageSpace pages) {
    return new BTree(pages, null, 0, 1, 1);
  }

  int keyWords() {
    return keyWords;
  }

  int rowWords() {
    return keyWords + valueWords;
  }

  boolean isEmpty() {
    refresh();
    return root == Page.NONE;
  }

  boolean get(long[] row) {
    if (isEmpty()) {
      return false;
    }
    Node leaf = leafFor(row);
    int at = leaf.search(row);
    if (at >= 0) {
      leaf.copyValue(at, row);
    }
    return at >= 0;
  }

  boolean put(long[] row) {
    if (isEmpty()) {
      pages.beginReshape();
      Node leaf = pages.allocate(0, keyWords, valueWords);
      leaf.insert(0, row);
      endReshape(leaf.page());
      return true;
    }
    Node leaf = leafFor(row);
    int at = leaf.search(row);
    if (at >= 0) {
      pages.edit(leaf).setValue(at, row);
    } else if (leaf.isFull()) {
      pages.beginReshape();
      endReshape(new TreeReshaper(pages).insert(rootNode(), row));
    } else {
      pages.edit(leaf).insert(~at, row);
    }
    return at < 0;
  }

  boolean remove(long[] row) {
    if (isEmpty()) {
      return false;
    }
    Node leaf = leafFor(row);
    int at = leaf.search(row);
    if (at < 0) {
      return false;
    }
    leaf.copyValue(at, row);
    pages.edit(leaf).remove(at);
    if (leaf.count() == 0 || (leaf.page() != root && TreeReshaper.isDueForMerge(leaf))) {
      pages.beginReshape();
      endReshape(new TreeReshaper(pages).shrink(rootNode(), row));
    }
    return true;
  }

  void clear() {
    if (!isEmpty()) {
      pages.beginReshape();
      new TreeReshaper(pages).freeAll(pages.node(root));
      endReshape(Page.NONE);
    }
  }

  int scan(long[] fromKey, long[] into, int maxRows) {
    return isEmpty() ? 0 : scan(rootNode(), fromKey, into, 0, maxRows);
  }

  /** Adds the rows under a node to those found so far, and returns the new total. */
  private int scan(Node node, long[] fromKey, long[] into, int found, int maxRows) {
    if (node.isLeaf()) {
      int at = node.search(fromKey);
      int first = at < 0 ? ~at : at;
      int rows = Math.min(node.count() - first, maxRows - found);
      node.copyRows(first, rows, into, found * rowWords());
      return found + rows;
    }
    int total = found;
    for (int at = node.childFor(fromKey); at < node.count() && total < maxRows; at++) {
      total = scan(pages.child(node, at), fromKey, into, total, maxRows);
    }
    return total;
  }

  private Node leafFor(long[] key) {
    if (lastLeaf != Page.NONE
        && Node.compare(lowKey, 0, key, keyWords) <= 0
        && (!hasHighKey || Node.compare(highKey, 0, key, keyWords) > 0)) {
      return pages.node(lastLeaf);
    }
    lastLeaf = Page.NONE;
    Arrays.fill(lowKey, Long.MIN_VALUE);
    hasHighKey = false;
    Node node = rootNode();
    while (!node.isLeaf()) {
      int at = node.childFor(key);
      if (at > 0) {
        node.copyKey(at, lowKey);
      }
      if (at + 1 < node.count()) {
        node.copyKey(at + 1, highKey);
        hasHighKey = true;
      }
      node = pages.child(node, at);
    }
    lastLeaf = node.page();
    return node;
  }

  private Node rootNode() {
    Node node = pages.node(root);
    if (!node.hasShape(keyWords, valueWords)) {
      throw pages.damaged(root, "its rows are not of the size that tree " + id + " has");
    }
    return node;
  }

  private void refresh() {
    if (shapeVersion == pages.shapeVersion()) {
      return;
    }
    if (catalogue == null) {
      root = pages.catalogueRoot();
    } else {
      long[] entry = {id, Page.NONE};
      catalogue.get(entry);
      root = entry[1];
    }
    lastLeaf = Page.NONE;
    shapeVersion = pages.shapeVersion();
  }

  private void endReshape(long newRoot) {
    if (catalogue == null) {
      pages.setCatalogueRoot(newRoot);
    } else if (newRoot == Page.NONE) {
      catalogue.remove(new long[] {id, root});
    } else if (newRoot != root) {
      catalogue.put(new long[] {id, newRoot});
    }
    pages.endReshape();
  }
}
