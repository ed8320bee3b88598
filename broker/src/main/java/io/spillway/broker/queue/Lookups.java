package io.spillway.broker.queue;

import io.spillway.selector.Identifier;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue's on-demand indexes. When an equality selector has to scan far, a tree for its
 * identifier is built from what that scan reads, and is kept up to date until the queue is empty. A
 * consumer's tree leaves out the messages that it could not have, so that it never has to step over
 * them. Nothing here throws for a tree's sake: a tree that fails is dropped.
 */
final class Lookups {
  /** A shorter scan is not worth a tree. */
  static final int DEEP = 1024;

  private static final int MAX_TREES = 8;
  private static final int MAX_NAME_LENGTH = 256;
  private static final int BUILD_MESSAGES = 1024;
  private static final int BUILD_BYTES = 1 << 20;

  private final Contents contents;
  private List<LookupTree> trees = List.of();

  Lookups(Contents contents) {
    this.contents = contents;
  }

  boolean isEmpty() {
    return trees.isEmpty();
  }

  /** Returns the consumers' tree for an identifier, maybe still unbuilt; null if it has none. */
  @Nullable LookupTree find(Identifier identifier) {
    return find(identifier, false);
  }

  private @Nullable LookupTree find(Identifier identifier, boolean withDelayed) {
    for (LookupTree tree : trees) {
      if (tree.identifier.equals(identifier) && tree.withDelayed == withDelayed) {
        if (!tree.isLost()) {
          return tree;
        }
        drop(LookupTree::isLost);
      }
    }
    return null;
  }

  /** Tells whether there is a tree that serves an operator, who sees delayed messages too. */
  boolean has(Identifier identifier) {
    return findForOperator(identifier) != null;
  }

  /** Returns the tree for an operator, maybe still unbuilt; null if scanning will do. */
  @Nullable LookupTree treeFor(Identifier identifier, long depth) {
    LookupTree tree = findForOperator(identifier);
    return tree != null || depth <= DEEP ? tree : start(identifier, true);
  }

  private @Nullable LookupTree findForOperator(Identifier identifier) {
    LookupTree tree = find(identifier, true);
    return tree != null || contents.hasDelays() ? tree : find(identifier, false);
  }

  /** Starts a tree with what is in memory; null if there is no room for one. */
  @Nullable LookupTree start(Identifier identifier, boolean withDelayed) {
    Storage storage = contents.queue.storage;
    if (trees.size() == MAX_TREES
        || identifier.name().length() > MAX_NAME_LENGTH
        || storage.lookups().hasFailedLately(storage.now())
        || storage.diskFloor().isInTheWay()) {
      return null;
    }
    var tree = new LookupTree(storage, identifier, withDelayed);
    contents.head.entries().forEach(tree::add);
    for (int number = 0; number < MessageKey.BUCKETS && !withDelayed; number++) {
      long end = MessageKey.inBucket(number + 1, 0);
      tree.cover(
          MessageKey.inBucket(number, 0), Math.min(end, contents.head.lane(number).spilledFrom));
    }
    trees = Stream.concat(trees.stream(), Stream.of(tree)).toList();
    return tree;
  }

  /**
   * Gives an unbuilt tree a page that a scan has read, and tells whether any of it was new.
   *
   * @param nextKey as in {@link Backlog.Page}
   */
  static boolean learn(LookupTree tree, long fromKey, List<QueueEntry> entries, long nextKey) {
    long toKey = Math.min(nextKey, MessageKey.inBucket(MessageKey.bucket(fromKey) + 1, 0));
    if (tree.covers(fromKey, toKey)) {
      return false;
    }
    entries.forEach(tree::add);
    tree.cover(fromKey, toKey);
    return true;
  }

  /** Reads the first page that a tree lacks. */
  void build(LookupTree tree) {
    Backlog backlog = contents.backlog;
    long now = contents.queue.storage.now();
    long fromKey = tree.firstUncovered();
    Backlog.Page page =
        backlog.page(
            fromKey,
            BUILD_MESSAGES,
            BUILD_BYTES,
            entry -> tree.withDelayed ? backlog.isUnclaimed(entry) : backlog.isWaiting(entry, now));
    learn(tree, fromKey, backlog.load(page.entries()), page.nextKey());
  }

  boolean isBuilding() {
    return !trees.isEmpty() && !trees.stream().allMatch(LookupTree::isBuilt);
  }

  /** Goes on with a tree whose consumer has found its message before the scan came to the end. */
  void buildInBackground() {
    drop(LookupTree::isLost);
    try {
      trees.stream().filter(tree -> !tree.isBuilt()).findFirst().ifPresent(this::build);
    } catch (RuntimeException e) {
      dropAll(); // Whoever needs the message that cannot be read is told so.
    }
  }

  void add(QueueEntry entry, boolean delayed) {
    for (int i = 0; i < trees.size(); i++) {
      if (!delayed || trees.get(i).withDelayed) {
        trees.get(i).add(entry);
      }
    }
  }

  /** Adds a message that has arrived, come back or come due without its body. */
  void addStored(long key) {
    try {
      StoredEntry stored = trees.isEmpty() ? null : contents.backlog.find(key);
      if (stored != null) {
        boolean delayed = stored.indexed().notBefore() > contents.queue.storage.now();
        add(contents.backlog.load(List.of(stored)).get(0), delayed);
      }
    } catch (RuntimeException e) {
      dropAll(); // As above.
    }
  }

  void remove(QueueEntry entry) {
    for (int i = 0; i < trees.size(); i++) {
      trees.get(i).remove(entry);
    }
  }

  /**
   * Messages that leave without being read leave their rows behind. Too many, and it starts anew.
   */
  void dropIfStale(long depth) {
    if (!trees.isEmpty()) {
      drop(tree -> depth == 0 || tree.rows() > 2 * depth + DEEP);
    }
  }

  void dropAll() {
    drop(tree -> true);
  }

  private void drop(Predicate<LookupTree> which) {
    if (trees.stream().anyMatch(which)) {
      List<LookupTree> kept = trees.stream().filter(which.negate()).toList();
      trees.stream().filter(tree -> !kept.contains(tree)).forEach(LookupTree::drop);
      trees = kept.isEmpty() ? List.of() : kept;
    }
  }
}
