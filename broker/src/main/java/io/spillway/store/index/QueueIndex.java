package io.spillway.store.index;

import io.spillway.index.Tree;
import io.spillway.store.index.TreeLayout.QueueTrees;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The index of one queue: its trees, and the {@link PendingSet} of changes that have not reached
 * them. The definition of a prepared transaction is stored as an empty queue.
 */
public final class QueueIndex {
  static final int ROW_WORDS = 7;

  /** The cost of a change that may dirty a page by itself. A change next to the last costs 1. */
  static final int SCATTERED_COST = 16;

  private static final int NEARBY_KEYS = 64;

  private final Catalogue catalogue;
  private final long id;
  private @Nullable PendingSet pending;
  private @Nullable DelayCount delays;

  /** Its low half is enough to tell whether the next key is near, and takes less heap. */
  private int lastRemovedKey;

  private long definitionLocation;
  private long definitionEnd;
  private long count;
  private long bytes;
  private long horizon;
  private boolean deleted;

  QueueIndex(Catalogue catalogue, long id) {
    this.catalogue = catalogue;
    this.id = id;
  }

  QueueIndex restore(long[] saved) {
    definitionLocation = saved[1];
    definitionEnd = saved[2];
    count = saved[3];
    bytes = saved[4];
    horizon = saved[5];
    deleted = saved[6] != 0;
    catalogue.usage().countEntries(count);
    return this;
  }

  long[] toRow() {
    return new long[] {
      id, definitionLocation, definitionEnd, count, bytes, horizon, deleted ? 1 : 0
    };
  }

  public long id() {
    return id;
  }

  /** Returns where its definition lies in the journal, or 0 if none has been seen. */
  public long definitionLocation() {
    return definitionLocation;
  }

  public long definitionEnd() {
    return definitionEnd;
  }

  public long count() {
    flush();
    return count;
  }

  public long bytes() {
    flush();
    return bytes;
  }

  public long horizon() {
    return horizon;
  }

  boolean isDeleted() {
    return deleted;
  }

  public @Nullable IndexEntry find(long key) {
    if (pending != null) {
      IndexEntry entry = pending.find(key);
      if (entry != null) {
        return entry;
      }
      if (pending.hasRemovals()) {
        flush();
      }
    }
    QueueTrees trees = catalogue.treesOf(id);
    long[] row = trees.row();
    row[0] = key;
    return trees.messages().get(row) ? read(row, 0) : null;
  }

  /** Returns at most {@code limit} entries with keys in a range, which excludes its end. */
  public List<IndexEntry> entries(long fromKey, long toKey, int limit) {
    flush();
    int most = (int) Math.min(limit, count);
    int words = 1 + IndexEntry.VALUE_WORDS;
    long[] rows = new long[most * words];
    int found =
        most == 0 ? 0 : catalogue.treesOf(id).messages().scan(new long[] {fromKey}, rows, most);
    List<IndexEntry> entries = new ArrayList<>(found);
    for (int at = 0; at < found * words && rows[at] < toKey; at += words) {
      entries.add(read(rows, at));
    }
    return entries;
  }

  /** Returns at most {@code limit} timers, from a given one on. */
  public List<Timer> timers(Timer.Kind kind, Timer from, int limit) {
    flush();
    long[] rows = new long[2 * limit];
    QueueTrees trees = catalogue.treesOf(id);
    Tree tree = kind == Timer.Kind.EXPIRY ? trees.expiries() : trees.dueTimes();
    int found = tree.scan(new long[] {from.time(), from.key()}, rows, limit);
    List<Timer> timers = new ArrayList<>(found);
    for (int i = 0; i < found; i++) {
      timers.add(new Timer(rows[2 * i], rows[2 * i + 1]));
    }
    return timers;
  }

  /** Counts the messages whose delays end after a time, with a bounded amount of work. */
  public DelayCount.Reading delayedAfter(long now) {
    flush();
    if (count == 0 || catalogue.treesOf(id).dueTimes().isEmpty()) {
      delays = null;
      return DelayCount.Reading.NONE;
    }
    delays = delays != null ? delays : new DelayCount();
    return delays.read(this, now);
  }

  /** Adds an entry whose key is new. */
  void add(IndexEntry entry) {
    account(entry, 1);
    pending().add(entry);
    boolean inOtherTrees = entry.expiration() != 0 || entry.notBefore() != 0 || entry.isHeld();
    catalogue.addPendingCost(inOtherTrees ? SCATTERED_COST : 1);
  }

  /** Replaces the entry that has the same key. */
  void replace(IndexEntry entry) {
    remove(entry.key());
    add(entry);
  }

  void remove(long key) {
    IndexEntry cancelled = pending().cancel(key);
    if (cancelled != null) {
      account(cancelled, -1);
      catalogue.addPendingCost(-1);
    } else if (catalogue.bodies().any()) {
      removeFrom(catalogue.treesOf(id), key); // Now, since it may free a large file.
    } else {
      pending().remove(key);
      int distance = Math.abs((int) key - lastRemovedKey);
      catalogue.addPendingCost(distance > NEARBY_KEYS ? SCATTERED_COST : 1);
      lastRemovedKey = (int) key;
    }
  }

  /** Moves the pending changes into the trees' pages. */
  void flush() {
    PendingSet changes = pending;
    if (changes != null) {
      pending = null;
      QueueTrees trees = catalogue.treesOf(id);
      changes.drainTo(key -> removeFrom(trees, key), entry -> addTo(trees, entry));
    }
  }

  void define(long location, long end) {
    catalogue.usage().add(definitionLocation, definitionLocation - definitionEnd);
    catalogue.usage().add(location, end - location);
    definitionLocation = location;
    definitionEnd = end;
    catalogue.markChanged(this);
  }

  void setHorizon(long sequence) {
    horizon = sequence;
    catalogue.markChanged(this);
  }

  /** Marks the queue as gone. Its entries are then removed piece by piece. */
  void delete() {
    define(0, 0);
    deleted = true;
  }

  private PendingSet pending() {
    if (pending == null) {
      pending = new PendingSet();
      catalogue.markChanged(this);
      catalogue.addPendingCost(SCATTERED_COST);
    }
    return pending;
  }

  private void account(IndexEntry entry, int sign) {
    count += sign;
    bytes += sign * entry.fullSize();
    catalogue.usage().add(entry.location(), sign * entry.shareOfRecordBytes());
    catalogue.usage().countEntries(sign);
    catalogue.bodies().count(entry, sign);
  }

  private IndexEntry read(long[] row, int at) {
    return IndexEntry.read(row, at, catalogue.bodies());
  }

  private void addTo(QueueTrees trees, IndexEntry entry) {
    trees.messages().put(entry.write(trees.row(), 0));
    if (entry.isHeld()) {
      catalogue.findOrCreateTransaction(entry.heldBy()).addHeld(id, entry);
      return;
    }
    if (entry.expiration() != 0) {
      trees.expiries().put(new long[] {entry.expiration(), entry.key()});
    }
    if (entry.notBefore() != 0
        && trees.dueTimes().put(new long[] {entry.notBefore(), entry.key()})
        && delays != null) {
      delays.changed(new Timer(entry.notBefore(), entry.key()), 1);
    }
  }

  private void removeFrom(QueueTrees trees, long key) {
    long[] row = trees.row();
    row[0] = key;
    if (!trees.messages().remove(row)) {
      return; // A rebuild meets removes whose adds were reclaimed long ago.
    }
    IndexEntry entry = read(row, 0);
    account(entry, -1);
    if (entry.isHeld()) {
      TransactionIndex holder = catalogue.findTransaction(entry.heldBy());
      if (holder != null) {
        holder.removeHeld(id, key);
      }
      return;
    }
    if (entry.expiration() != 0) {
      trees.expiries().remove(new long[] {entry.expiration(), key});
    }
    if (entry.notBefore() != 0
        && trees.dueTimes().remove(new long[] {entry.notBefore(), key})
        && delays != null) {
      delays.changed(new Timer(entry.notBefore(), key), -1);
    }
  }
}
