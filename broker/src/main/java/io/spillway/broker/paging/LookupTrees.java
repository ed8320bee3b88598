package io.spillway.broker.paging;

import io.spillway.broker.storage.Storage;
import io.spillway.selector.Identifier;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue's look-up trees. When an equality selector has to scan far, a tree for its identifier
 * is built from what that scan reads, and is kept up to date until the queue is empty. A consumer's
 * tree leaves out delayed messages, so that a search never has to step over them. A tree that fails
 * is dropped, and the failure never reaches the caller.
 */
public final class LookupTrees {
  /** A shorter scan is not worth a tree. */
  public static final int DEEP = 1024;

  private static final int MAX_TREES = 8;
  private static final int MAX_NAME_LENGTH = 256;
  private static final int BUILD_MESSAGES = 1024;
  private static final int BUILD_BYTES = 1 << 20;

  private final Storage storage;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Timers timers;
  private List<LookupTree> trees = List.of();

  public LookupTrees(Storage storage, Backlog backlog, MessageCache cache, Timers timers) {
    this.storage = storage;
    this.backlog = backlog;
    this.cache = cache;
    this.timers = timers;
  }

  /** Returns the consumers' tree for an identifier, maybe still unbuilt; null if it has none. */
  public @Nullable LookupTree find(Identifier identifier) {
    return find(identifier, false);
  }

  private @Nullable LookupTree find(Identifier identifier, boolean withDelayed) {
    for (LookupTree tree : trees) {
      if (tree.identifier().equals(identifier) && tree.includesDelayed() == withDelayed) {
        if (!tree.isLost()) {
          return tree;
        }
        drop(LookupTree::isLost);
      }
    }
    return null;
  }

  /** Tells whether there is a tree that serves an operator, who sees delayed messages too. */
  public boolean has(Identifier identifier) {
    return findForOperator(identifier) != null;
  }

  /** Returns the tree for an operator, maybe still unbuilt; null if scanning will do. */
  public @Nullable LookupTree treeFor(Identifier identifier, long depth) {
    LookupTree tree = findForOperator(identifier);
    return tree != null || depth <= DEEP ? tree : start(identifier, true);
  }

  private @Nullable LookupTree findForOperator(Identifier identifier) {
    LookupTree tree = find(identifier, true);
    return tree != null || timers.hasDelays() ? tree : find(identifier, false);
  }

  /** Starts a tree with what is in memory; null if there is no room for one. */
  public @Nullable LookupTree start(Identifier identifier, boolean withDelayed) {
    if (trees.size() == MAX_TREES
        || identifier.name().length() > MAX_NAME_LENGTH
        || storage.scratch().hasFailedLately()
        || storage.diskFloor().isBlockingSends()) {
      return null;
    }
    var tree = new LookupTree(storage, identifier, withDelayed);
    cache.entries().forEach(tree::add);
    for (int number = 0; number < MessageKey.BUCKETS && !withDelayed; number++) {
      long end = MessageKey.inBucket(number + 1, 0);
      tree.cover(MessageKey.inBucket(number, 0), Math.min(end, cache.bucket(number).spilledFrom()));
    }
    trees = Stream.concat(trees.stream(), Stream.of(tree)).toList();
    return tree;
  }

  /** Reads the first page that a tree lacks. */
  public void build(LookupTree tree) {
    long fromKey = tree.firstUncovered();
    Backlog.Page page =
        tree.includesDelayed()
            ? backlog.page(fromKey, BUILD_MESSAGES, BUILD_BYTES, backlog::isUnclaimed)
            : backlog.page(fromKey, BUILD_MESSAGES, BUILD_BYTES, storage.now());
    tree.addPage(fromKey, backlog.load(page.entries()), page.nextKey());
  }

  public boolean isBuilding() {
    return !trees.isEmpty() && !trees.stream().allMatch(LookupTree::isBuilt);
  }

  /** Continues a tree whose consumer found its message before the scan reached the end. */
  public void buildInBackground() {
    drop(LookupTree::isLost);
    try {
      trees.stream().filter(tree -> !tree.isBuilt()).findFirst().ifPresent(this::build);
    } catch (RuntimeException e) {
      dropAll(); // Whoever needs the message that cannot be read is told so.
    }
  }

  public void add(QueueEntry entry, boolean delayed) {
    for (int i = 0; i < trees.size(); i++) {
      if (!delayed || trees.get(i).includesDelayed()) {
        trees.get(i).add(entry);
      }
    }
  }

  /** Adds a message that has arrived, come back or come due without its body. */
  public void addStored(long key) {
    try {
      StoredEntry stored = trees.isEmpty() ? null : backlog.find(key);
      if (stored != null) {
        boolean delayed = stored.indexed().notBefore() > storage.now();
        add(backlog.load(stored), delayed);
      }
    } catch (RuntimeException e) {
      dropAll(); // The consumer that needs the unreadable message gets the error.
    }
  }

  public void remove(QueueEntry entry) {
    for (int i = 0; i < trees.size(); i++) {
      trees.get(i).remove(entry);
    }
  }

  /** Drops trees with too many stale rows, which messages that were removed unread leave behind. */
  public void dropIfStale(long depth) {
    if (!trees.isEmpty()) {
      drop(tree -> depth == 0 || tree.rows() > 2 * depth + DEEP);
    }
  }

  public void dropAll() {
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
