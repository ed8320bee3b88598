package io.spillway.broker.queue;

import io.spillway.index.Tree;
import io.spillway.selector.Identifier;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import java.util.OptionalLong;

/**
 * Finds one queue's messages by the value of one identifier. Its keys are hashes, and it may name
 * messages that have gone, so each hit has to be checked.
 */
final class LookupTree {
  private static final int PLACE_BITS = 18;
  private static final int MAX_GATHERED = 1 << PLACE_BITS;

  private final LookupFile file;
  private final Identifier identifier;
  private final Tree tree;
  private long[] gathered = {};
  private int gatheredCount;
  private long rows;

  /** Where the scan that builds this tree goes on from, or {@link MessageKey#NONE} once built. */
  long buildFrom;

  LookupTree(LookupFile file, Identifier identifier) {
    this.file = file;
    this.identifier = identifier;
    this.tree = file.newTree();
  }

  boolean isBuilt() {
    return buildFrom == MessageKey.NONE;
  }

  long rows() {
    return rows;
  }

  void add(QueueEntry entry) {
    OptionalLong hash = identifier.hashOf(entry.message());
    if (hash.isPresent()) {
      if (2 * gatheredCount == gathered.length) {
        gathered = Arrays.copyOf(gathered, Math.max(2, 4 * gatheredCount));
      }
      gathered[2 * gatheredCount] = hash.getAsLong();
      gathered[2 * gatheredCount++ + 1] = entry.key();
      if (isBuilt() || gatheredCount == MAX_GATHERED) {
        flush();
      }
    }
  }

  /** Inserts what the scan has gathered in hash order, so that each page is visited once. */
  void flush() {
    long[] order = new long[gatheredCount];
    Arrays.setAll(order, place -> (gathered[2 * place] & -MAX_GATHERED) | place);
    Arrays.sort(order);
    synchronized (file) {
      for (long packed : order) {
        int place = (int) packed & MAX_GATHERED - 1;
        rows += tree.put(new long[] {gathered[2 * place], gathered[2 * place + 1]}) ? 1 : 0;
      }
    }
    gathered = new long[0];
    gatheredCount = 0;
  }

  void remove(QueueEntry entry) {
    identifier.hashOf(entry.message()).ifPresent(hash -> remove(hash, entry.key()));
  }

  void remove(long hash, long key) {
    synchronized (file) {
      rows -= tree.remove(new long[] {hash, key}) ? 1 : 0;
    }
  }

  /** Returns the first key from a given one on that has this hash, or {@link MessageKey#NONE}. */
  long firstKey(long hash, long fromKey) {
    long[] row = new long[2];
    synchronized (file) {
      return tree.scan(new long[] {hash, fromKey}, row, 1) == 1 && row[0] == hash
          ? row[1]
          : MessageKey.NONE;
    }
  }

  void drop() {
    synchronized (file) {
      tree.clear();
    }
  }
}
