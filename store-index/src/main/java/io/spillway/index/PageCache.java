package io.spillway.index;

import io.spillway.index.Index.Safety;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The nodes in memory; the least recently used go first. Guarded by the index's lock.
 *
 * <p>A clean node may be evicted while an operation holds it, and comes back if it is then marked
 * dirty. A dirty node leaves only between operations, so no change is made to a forgotten one.
 */
final class PageCache {
  private final PageStore store;
  private final int maxClean;
  private final int maxDirty;
  private final Map<Integer, Node> clean = new LinkedHashMap<>(64, 0.75f, true);
  private final Map<Integer, Node> dirty = new LinkedHashMap<>(64, 0.75f, true);

  /** The node used last, which saves a look-up for repeated operations on one leaf. */
  private @Nullable Node latest;

  PageCache(PageStore store, Safety safety, int cachePages) {
    this.store = store;
    this.maxDirty = safety == Safety.SCRATCH ? cachePages / 2 : Integer.MAX_VALUE;
    this.maxClean = safety == Safety.SCRATCH ? cachePages - maxDirty : cachePages;
  }

  Node get(int page) {
    if (latest != null && latest.page() == page) {
      return latest;
    }
    Integer key = page;
    Node node = dirty.get(key);
    if (node == null) {
      node = clean.get(key);
    }
    latest = node == null ? load(page) : node;
    return latest;
  }

  private Node load(int page) {
    Node node = Node.parse(page, store.read(page));
    if (node == null) {
      throw new IndexDamagedException(store.path(), page, "it does not hold a node");
    }
    keepClean(node);
    return node;
  }

  private void keepClean(Node node) {
    node.setDirty(false);
    clean.put(node.page(), node);
    if (clean.size() > maxClean) {
      clean.remove(eldest(clean).page());
    }
  }

  void markDirty(Node node) {
    if (!node.isDirty()) {
      node.setDirty(true);
      clean.remove(node.page());
      dirty.put(node.page(), node);
      latest = node;
    }
  }

  /** Forgets a page whose contents no longer matter. */
  void drop(int page) {
    clean.remove(page);
    dirty.remove(page);
    latest = null;
  }

  void writeBackExcess() {
    writeBackTo(maxDirty);
  }

  void writeBackTo(int dirtyPages) {
    while (dirty.size() > dirtyPages) {
      Node node = eldest(dirty);
      store.write(node.page(), node.toBytes());
      dirty.remove(node.page());
      keepClean(node);
    }
  }

  int dirtyPages() {
    return dirty.size();
  }

  /** Returns a copy of each dirty page, and counts them as clean from now on. */
  Map<Integer, byte[]> takeDirtyPages() {
    Map<Integer, byte[]> copies = new HashMap<>();
    for (Node node : dirty.values()) {
      copies.put(node.page(), node.toBytes());
    }
    for (Node node : dirty.values()) {
      keepClean(node);
    }
    dirty.clear();
    return copies;
  }

  private static Node eldest(Map<Integer, Node> nodes) {
    return nodes.values().iterator().next();
  }
}
