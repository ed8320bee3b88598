package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The index of one large or prepared transaction. Its tree lists the messages that the transaction
 * has sent, which consumers cannot see yet, and the messages that it has received and holds.
 *
 * <p>A commit or rollback only changes the state. {@link IndexCleaner} then empties the tree.
 */
public final class TransactionIndex {
  private static final int ROW_WORDS = 2 + IndexEntry.VALUE_WORDS;

  /** The position of a state in this list is its number on disk. */
  static final List<State> STATES = List.of(State.OPEN, State.COMMITTED, State.ROLLED_BACK);

  enum State {
    OPEN,
    COMMITTED,
    ROLLED_BACK
  }

  /** One message of one queue that a transaction has added or holds. */
  public record Row(long queueId, boolean held, IndexEntry entry) {}

  private final long id;
  private final Tree tree;
  private final SegmentUsage usage;
  private final BodyReferences bodies;
  private final long[] row = new long[ROW_WORDS];
  private State state;
  private long firstSequence;

  /** How many added rows {@code usage} counts. Rows from before a restart are not counted. */
  private long counted;

  TransactionIndex(
      Index index,
      SegmentUsage usage,
      BodyReferences bodies,
      long id,
      State state,
      long firstSequence) {
    this.id = id;
    this.tree = TreeLayout.transaction(index, id);
    this.usage = usage;
    this.bodies = bodies;
    this.state = state;
    this.firstSequence = firstSequence;
  }

  long[] toRow() {
    return new long[] {id, STATES.indexOf(state), firstSequence};
  }

  long id() {
    return id;
  }

  State state() {
    return state;
  }

  long firstSequence() {
    return firstSequence;
  }

  boolean isEmpty() {
    return tree.isEmpty();
  }

  void end(State outcome, long firstSequence) {
    this.state = outcome;
    this.firstSequence = firstSequence;
  }

  @Nullable IndexEntry findAdded(long queueId, long key) {
    row[0] = slot(queueId, false);
    row[1] = key;
    return tree.get(row) ? IndexEntry.read(row, 1, bodies) : null;
  }

  void putAdded(long queueId, IndexEntry entry) {
    removeAdded(queueId, entry.key());
    row[0] = slot(queueId, false);
    tree.put(entry.write(row, 1));
    usage.add(entry.location(), entry.shareOfRecordBytes());
    bodies.count(entry, 1);
    counted++;
    usage.countEntries(1);
  }

  void removeAdded(long queueId, long key) {
    row[0] = slot(queueId, false);
    row[1] = key;
    if (tree.remove(row)) {
      IndexEntry entry = IndexEntry.read(row, 1, bodies);
      bodies.count(entry, -1);
      usage.add(entry.location(), -entry.shareOfRecordBytes());
      if (counted > 0) {
        counted--;
        usage.countEntries(-1);
      }
    }
  }

  void addHeld(long queueId, IndexEntry entry) {
    row[0] = slot(queueId, true);
    tree.put(entry.write(row, 1));
  }

  void removeHeld(long queueId, long key) {
    row[0] = slot(queueId, true);
    row[1] = key;
    tree.remove(row);
  }

  /** Returns rows from a place on: queue by queue, the added before the held, in key order. */
  List<Row> rows(long queueId, boolean held, long key, int limit) {
    long[] words = new long[limit * ROW_WORDS];
    int found = tree.scan(new long[] {slot(queueId, held), key}, words, limit);
    List<Row> rows = new ArrayList<>(found);
    for (int at = 0; at < found * ROW_WORDS; at += ROW_WORDS) {
      rows.add(new Row(words[at] / 2, words[at] % 2 == 1, IndexEntry.read(words, at + 1, bodies)));
    }
    return rows;
  }

  private static long slot(long queueId, boolean held) {
    return 2 * queueId + (held ? 1 : 0);
  }
}
