package io.spillway.broker.queue;

import io.spillway.selector.Identifier;
import io.spillway.store.index.MessageKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One queue's on-demand indexes. When an equality selector first meets a deep queue, one scan
 * builds a tree for its identifier, which is kept up to date until the queue is empty.
 */
final class Lookups {
  private static final int DEEP = 1024;
  private static final int MAX_TREES = 8;
  private static final int BUILD_MESSAGES = 1024;
  private static final int BUILD_BYTES = 1 << 20;

  private final LookupFile file;
  private final Head head;
  private final Backlog backlog;
  private final Map<Identifier, LookupTree> trees = new HashMap<>();

  Lookups(LookupFile file, Head head, Backlog backlog) {
    this.file = file;
    this.head = head;
    this.backlog = backlog;
  }

  boolean isEmpty() {
    return trees.isEmpty();
  }

  /** Returns the tree for an identifier, maybe still unbuilt; null if scanning will do. */
  @Nullable LookupTree treeFor(Identifier identifier, long depth) {
    LookupTree tree = trees.get(identifier);
    if (tree == null && depth > DEEP && trees.size() < MAX_TREES) {
      tree = new LookupTree(file, identifier);
      head.entries().forEach(tree::add);
      trees.put(identifier, tree);
    }
    return tree;
  }

  boolean has(Identifier identifier) {
    return trees.containsKey(identifier);
  }

  /** Takes the scan a step further. Delayed and held messages count: they will come back. */
  void build(LookupTree tree) {
    Backlog.Page page = backlog.page(tree.buildFrom, BUILD_MESSAGES, BUILD_BYTES, entry -> true);
    backlog.load(page.entries()).forEach(tree::add);
    tree.buildFrom = page.nextKeyFromLane(MessageKey.lane(tree.buildFrom));
    if (tree.isBuilt()) {
      tree.flush();
    }
  }

  void add(QueueEntry entry) {
    if (!trees.isEmpty()) {
      trees.values().forEach(tree -> tree.add(entry));
    }
  }

  /** Adds messages that arrived without their bodies. */
  void addStored(List<StoredEntry> entries) {
    if (!trees.isEmpty()) {
      entries.forEach(entry -> add(backlog.load(List.of(entry)).get(0)));
    }
  }

  void remove(QueueEntry entry) {
    if (!trees.isEmpty()) {
      trees.values().forEach(tree -> tree.remove(entry));
    }
  }

  /**
   * Messages that leave without being read leave their rows behind. Too many, and it starts anew.
   */
  void dropIfStale(long depth) {
    if (!trees.isEmpty()
        && (depth == 0
            || trees.values().stream().anyMatch(tree -> tree.rows() > 2 * depth + DEEP))) {
      dropAll();
    }
  }

  void dropAll() {
    trees.values().forEach(LookupTree::drop);
    trees.clear();
  }
}
