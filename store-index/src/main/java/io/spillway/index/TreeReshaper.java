package io.spillway.index;

import org.jspecify.annotations.Nullable;

/** The changes that add nodes to a tree or take them away. Guarded by the index's lock. */
final class TreeReshaper {
  private final PageSpace pages;

  TreeReshaper(PageSpace pages) {
    this.pages = pages;
  }

  /** Inserts a row with a new key, splitting full nodes, and returns the tree's root. */
  long insert(Node root, long[] row) {
    Node sibling = insertUnder(root, row);
    if (sibling == null) {
      return root.page();
    }
    Node parent = pages.allocate(root.level() + 1, root.keyWords(), root.valueWords());
    parent.insert(0, root.rowForParent());
    parent.insert(1, sibling.rowForParent());
    return parent.page();
  }

  /** Returns the node's new right sibling, if it had to split. */
  private @Nullable Node insertUnder(Node node, long[] row) {
    if (node.isLeaf()) {
      return insertInto(node, ~node.search(row), row);
    }
    int at = node.childFor(row);
    Node sibling = insertUnder(pages.child(node, at), row);
    return sibling == null ? null : insertInto(node, at + 1, sibling.rowForParent());
  }

  private @Nullable Node insertInto(Node node, int at, long[] row) {
    pages.edit(node);
    if (!node.isFull()) {
      node.insert(at, row);
      return null;
    }
    // Ascending inserts never return to earlier rows, so the left page is kept full.
    int kept = node.continuesRun(at) ? at : node.count() / 2;
    Node right = pages.allocate(node.level(), node.keyWords(), node.valueWords());
    node.moveRows(kept, right);
    if (at <= kept && !node.isFull()) {
      node.insert(at, row);
    } else {
      right.insert(at - kept, row);
    }
    return right;
  }

  /**
   * Tells whether a node that has just lost a row should try to merge with a neighbour. It tries
   * only each time its row count halves, since at the head of a queue most tries would fail.
   */
  static boolean isDueForMerge(Node node) {
    return node.count() <= node.capacity() / 3 && Integer.bitCount(node.count()) == 1;
  }

  /** Frees or merges the leaf that a key was removed from, and returns the tree's root, if any. */
  long shrink(Node root, long[] key) {
    shrinkUnder(root, key);
    Node top = root;
    while (!top.isLeaf() && top.count() == 1) {
      Node onlyChild = pages.child(top, 0);
      pages.free(top.page());
      top = onlyChild;
    }
    if (top.count() > 0) {
      return top.page();
    }
    pages.free(top.page());
    return Page.NONE;
  }

  /** Returns whether the node lost a row. */
  private boolean shrinkUnder(Node node, long[] key) {
    if (node.isLeaf()) {
      return true;
    }
    int at = node.childFor(key);
    Node child = pages.child(node, at);
    if (!shrinkUnder(child, key)) {
      return false;
    }
    if (child.count() == 0) {
      dropChild(node, at);
      return true;
    }
    return isDueForMerge(child) && mergeWithNeighbour(node, at, child);
  }

  private boolean mergeWithNeighbour(Node parent, int at, Node child) {
    return (at > 0 && merge(parent, at, pages.child(parent, at - 1), child))
        || (at + 1 < parent.count() && merge(parent, at + 1, child, pages.child(parent, at + 1)));
  }

  private boolean merge(Node parent, int rightAt, Node left, Node right) {
    // The slack keeps a merge and a split from following each other for ever.
    if (left.count() + right.count() > left.capacity() * 3 / 4) {
      return false;
    }
    int seam = left.count();
    pages.edit(right).moveRows(0, pages.edit(left));
    if (!left.isLeaf()) {
      // A branch's first key is not kept up to date, and this one is no longer the first.
      left.setKey(seam, parent, rightAt);
    }
    dropChild(parent, rightAt);
    return true;
  }

  private void dropChild(Node parent, int at) {
    pages.free(parent.link(at));
    pages.edit(parent).remove(at);
  }

  /** Frees a node and everything under it. Leaves are freed unread. */
  void freeAll(Node node) {
    for (int at = 0; !node.isLeaf() && at < node.count(); at++) {
      if (node.level() == 1) {
        pages.free(node.link(at));
      } else {
        freeAll(pages.child(node, at));
      }
    }
    pages.free(node.page());
  }
}
