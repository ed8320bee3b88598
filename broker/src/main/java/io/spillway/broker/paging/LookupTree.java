package io.spillway.broker.paging;

import io.spillway.broker.storage.ScratchFile;
import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import io.spillway.selector.Identifier;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * Finds one queue's waiting messages by the value of one identifier. Its keys are hashes, and it
 * may name messages that have gone, so each hit has to be checked.
 */
public final class LookupTree {
  private static final int PLACE_BITS = 18;
  private static final int MAX_GATHERED = 1 << PLACE_BITS;
  private static final int MIN_GATHERED = 64;
  private static final long END = MessageKey.inBucket(MessageKey.BUCKETS, 0);
  private static final long[] NOTHING = {};

  private final Identifier identifier;

  /** An operator's tree includes delayed messages, and a consumer's does not. */
  private final boolean includesDelayed;

  private final ScratchFile file;
  private final ScratchTree tree;
  private final KeyRanges covered = new KeyRanges();
  private boolean built;
  private long[] gathered = NOTHING;
  private int gatheredCount;

  LookupTree(Storage storage, Identifier identifier, boolean withDelayed) {
    this.includesDelayed = withDelayed;
    this.file = storage.scratch();
    this.identifier = identifier;
    this.tree = new ScratchTree(storage, 2, 0);
  }

  Identifier identifier() {
    return identifier;
  }

  boolean includesDelayed() {
    return includesDelayed;
  }

  public boolean isBuilt() {
    return built;
  }

  public boolean isLost() {
    return tree.isLost();
  }

  long rows() {
    return tree.rows();
  }

  /** Returns the first key that the scan that builds it has yet to cover. */
  long firstUncovered() {
    return covered.skip(0);
  }

  private boolean covers(long from, long to) {
    return covered.skip(from) >= to;
  }

  /** Notes that it has been given every waiting message in a range of keys. */
  void cover(long from, long to) {
    covered.add(from, to);
    if (covers(0, END)) {
      flush();
      built = true;
    }
  }

  /**
   * Adds a page that a scan has read, and tells whether any of it was new.
   *
   * @param nextKey as in {@link Backlog.Page}
   */
  public boolean addPage(long fromKey, List<QueueEntry> entries, long nextKey) {
    long toKey = Math.min(nextKey, MessageKey.inBucket(MessageKey.bucket(fromKey) + 1, 0));
    if (covers(fromKey, toKey)) {
      return false;
    }
    entries.forEach(this::add);
    cover(fromKey, toKey);
    return true;
  }

  void add(QueueEntry entry) {
    OptionalLong hash = identifier.hashOf(entry.message());
    if (hash.isEmpty()) {
      return;
    }
    if (built || !makeRoomToGather()) {
      tree.put(hash.getAsLong(), entry.key());
    } else {
      gathered[2 * gatheredCount] = hash.getAsLong();
      gathered[2 * gatheredCount++ + 1] = entry.key();
    }
  }

  private boolean makeRoomToGather() {
    int capacity = gathered.length / 2;
    if (gatheredCount < capacity) {
      return true;
    }
    int more = Math.max(MIN_GATHERED, capacity);
    if (capacity < MAX_GATHERED && file.reserveGathered(more)) {
      gathered = Arrays.copyOf(gathered, 2 * (capacity + more));
      return true;
    }
    flush();
    return false;
  }

  /** Inserts what the scan has gathered in hash order, so that each page is visited once. */
  private void flush() {
    long[] order = new long[gatheredCount];
    Arrays.setAll(order, place -> (gathered[2 * place] & -MAX_GATHERED) | place);
    Arrays.sort(order);
    for (long packed : order) {
      int place = (int) packed & MAX_GATHERED - 1;
      tree.put(gathered[2 * place], gathered[2 * place + 1]);
    }
    dropGathered();
  }

  private void dropGathered() {
    file.reserveGathered(-gathered.length / 2);
    gathered = NOTHING;
    gatheredCount = 0;
  }

  void remove(QueueEntry entry) {
    identifier.hashOf(entry.message()).ifPresent(hash -> remove(hash, entry.key()));
  }

  public void remove(long hash, long key) {
    tree.remove(hash, key);
  }

  /** Returns the first key from a given one on that has this hash, or {@link MessageKey#NONE}. */
  public long firstKey(long hash, long fromKey) {
    long[] row = {hash, fromKey};
    return tree.ceiling(row) && row[0] == hash ? row[1] : MessageKey.NONE;
  }

  void drop() {
    dropGathered();
    tree.drop();
  }
}
