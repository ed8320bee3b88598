package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.journal.Position;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.index.TreeLayout.QueueTrees;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every queue and unfinished transaction of one store, and the index that holds their trees. */
public final class Catalogue {
  /** Bounds the pending sets, and the pages that a flush can dirty. A small cache lowers it. */
  private static final int MAX_PENDING_COST = 32 << 10;

  private static final int QUEUES_WITH_HANDLES = 251;

  private final Index index;
  private final int maxPendingCost;
  private final @Nullable QueueTrees[] handles = new QueueTrees[QUEUES_WITH_HANDLES];
  private final Tree queueRows;
  private final Tree transactionRows;
  private final Tree commits;
  private final SegmentUsage usage;
  private final BodyReferences bodies;
  private final Map<Long, QueueIndex> queues = new HashMap<>();
  private final Map<Long, QueueIndex> deletedQueues = new LinkedHashMap<>();
  private final Map<Long, TransactionIndex> transactions = new LinkedHashMap<>();
  private final Set<QueueIndex> changed = new LinkedHashSet<>();
  private int pendingCost;

  public Catalogue(Index index) {
    this.index = index;
    this.maxPendingCost =
        Math.min(MAX_PENDING_COST, QueueIndex.SCATTERED_COST * index.cachePages());
    this.queueRows = TreeLayout.queues(index);
    this.transactionRows = TreeLayout.transactions(index);
    this.commits = TreeLayout.commits(index);
    this.usage = new SegmentUsage(index);
    this.bodies = new BodyReferences(index);
    TreeLayout.forEach(
        queueRows,
        QueueIndex.ROW_WORDS,
        row -> {
          QueueIndex queue = new QueueIndex(this, row[0]).restore(row);
          (queue.isDeleted() ? deletedQueues : queues).put(queue.id(), queue);
        });
    TreeLayout.forEach(
        transactionRows,
        3,
        row -> {
          TransactionIndex.State state = TransactionIndex.STATES.get((int) row[1]);
          transactions.put(
              row[0], new TransactionIndex(index, usage, bodies, row[0], state, row[2]));
        });
  }

  public SegmentUsage usage() {
    return usage;
  }

  public BodyReferences bodies() {
    return bodies;
  }

  /** Returns a queue, or null if it was never defined or has been deleted. */
  public @Nullable QueueIndex queue(long id) {
    return queues.get(id);
  }

  public Collection<QueueIndex> queues() {
    return queues.values();
  }

  /** Returns some of a transaction's rows, as {@link TransactionIndex#rows} does. */
  public List<TransactionIndex.Row> transactionRows(
      long id, long queueId, boolean held, long key, int limit) {
    flushPending(); // A hold reaches the transaction's tree only when its queue is flushed.
    TransactionIndex transaction = transactions.get(id);
    return transaction == null ? List.of() : transaction.rows(queueId, held, key, limit);
  }

  public List<Long> openTransactionIds() {
    return transactions.values().stream()
        .filter(each -> each.state() == TransactionIndex.State.OPEN)
        .map(TransactionIndex::id)
        .toList();
  }

  /** Moves the pending changes into pages if there are too many. */
  public void flushPendingIfLarge() {
    if (pendingCost > maxPendingCost) {
      flushPending();
    }
  }

  /**
   * Brings every tree up to date, ready for a snapshot.
   *
   * @param end the position that the log has reached
   * @return the oldest segment that is still needed
   */
  public int save(long end) {
    flushPending();
    for (QueueIndex queue : changed) {
      queueRows.put(queue.toRow());
    }
    changed.clear();
    for (TransactionIndex transaction : transactions.values()) {
      transactionRows.put(transaction.toRow());
    }
    int firstLiveSegment = usage.firstLiveSegment(Position.segment(end));
    usage.save(firstLiveSegment);
    // Ids are nearly in commit order, so the few rows that this misses go at a later checkpoint.
    long[] row = new long[3];
    while (commits.scan(new long[] {0}, row, 1) == 1 && row[2] < firstLiveSegment) {
      commits.remove(row);
    }
    return firstLiveSegment;
  }

  public void flushPending() {
    if (pendingCost != 0) {
      changed.forEach(QueueIndex::flush);
      pendingCost = 0;
    }
  }

  QueueTrees treesOf(long queueId) {
    int slot = Math.floorMod(queueId, QUEUES_WITH_HANDLES);
    QueueTrees trees = handles[slot];
    if (trees == null || trees.queueId() != queueId) {
      trees = TreeLayout.queue(index, queueId);
      handles[slot] = trees;
    }
    return trees;
  }

  QueueIndex createQueue(long id) {
    return queues.computeIfAbsent(id, key -> new QueueIndex(this, key));
  }

  boolean isBeingDeleted(long id) {
    return deletedQueues.containsKey(id);
  }

  void deleteQueue(long id) {
    QueueIndex queue = queues.remove(id);
    if (queue != null) {
      queue.delete();
      deletedQueues.put(id, queue);
    }
  }

  Collection<QueueIndex> deletedQueues() {
    return deletedQueues.values();
  }

  /** Forgets a deleted queue that has been emptied. */
  void drop(QueueIndex queue) {
    deletedQueues.remove(queue.id());
    changed.remove(queue);
    queueRows.remove(queue.toRow());
  }

  TransactionIndex findOrCreateTransaction(long id) {
    return transactions.computeIfAbsent(
        id, key -> new TransactionIndex(index, usage, bodies, key, TransactionIndex.State.OPEN, 0));
  }

  @Nullable TransactionIndex findTransaction(long id) {
    return transactions.get(id);
  }

  Collection<TransactionIndex> transactions() {
    return transactions.values();
  }

  /** Forgets an ended transaction that has been emptied. */
  void drop(TransactionIndex transaction) {
    transactions.remove(transaction.id());
    transactionRows.remove(transaction.toRow());
  }

  /** Remembers a transaction's first sequence, from which reclaim works out its messages' keys. */
  void recordCommit(CommitCommand command, long location) {
    commits.put(
        new long[] {command.transactionId(), command.firstSequence(), Position.segment(location)});
  }

  OptionalLong firstSequenceOf(long transactionId) {
    long[] row = {transactionId, 0, 0};
    return commits.get(row) ? OptionalLong.of(row[1]) : OptionalLong.empty();
  }

  void markChanged(QueueIndex queue) {
    changed.add(queue);
  }

  void addPendingCost(int cost) {
    pendingCost += cost;
  }
}
