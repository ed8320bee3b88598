package io.spillway.index;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One page as a sorted array of rows. Guarded by the index's lock.
 *
 * <p>A leaf's row is a key and a value. A branch's row is a key and the page of the child that
 * holds keys from there up; its first key is ignored. A page of the free list has no key words.
 * Rows may begin anywhere in the page, so that removing the first one moves nothing.
 */
final class Node {
  static final int MAX_KEY_WORDS = 3;
  static final int MAX_VALUE_WORDS = 6;

  /** Far more than the pages of a file can fill. It bounds every recursion. */
  private static final int MAX_LEVEL = 32;

  private static final int HEADER_BYTES = 16;
  private static final int WORDS = (Page.BYTES - HEADER_BYTES) / Long.BYTES;
  private static final int NO_RUN = -1;

  private final int page;
  private final int level;
  private final int keyWords;
  private final int valueWords;
  private final int rowWords;
  private final int capacity;
  private final long[] words = new long[WORDS];

  /** How many unused rows come before the first. */
  private int gap;

  private int count;

  /** The position after the latest insertion, where an ascending run would go on. */
  private int runEnd = NO_RUN;

  /** Whether the page differs from the stored one. */
  private boolean dirty;

  Node(int page, int level, int keyWords, int valueWords) {
    this.page = page;
    this.level = level;
    this.keyWords = keyWords;
    this.valueWords = valueWords;
    this.rowWords = keyWords + (level == 0 ? valueWords : 1);
    this.capacity = WORDS / rowWords;
  }

  static boolean isTreeShape(int keyWords, int valueWords) {
    return keyWords >= 1
        && keyWords <= MAX_KEY_WORDS
        && valueWords >= 0
        && valueWords <= MAX_VALUE_WORDS;
  }

  /** Returns the node in a page, or null if the page holds none. */
  static @Nullable Node parse(int page, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).position(Page.CHECKSUM_BYTES);
    int level = in.getShort();
    int keyWords = in.get();
    int valueWords = in.get();
    boolean isFreeList = keyWords == 0 && valueWords == 1;
    if (level < 0 || level > MAX_LEVEL || !(isFreeList || isTreeShape(keyWords, valueWords))) {
      return null;
    }
    var node = new Node(page, level, keyWords, valueWords);
    node.count = in.getChar();
    node.runEnd = in.getShort();
    if (node.count == 0 || node.count > node.capacity) {
      return null;
    }
    in.position(HEADER_BYTES).asLongBuffer().get(node.words, 0, node.count * node.rowWords);
    return node;
  }

  /** Returns the page's bytes, with room for the checksum. */
  byte[] toBytes() {
    byte[] bytes = new byte[Page.BYTES];
    ByteBuffer.wrap(bytes)
        .position(Page.CHECKSUM_BYTES)
        .putShort((short) level)
        .put((byte) keyWords)
        .put((byte) valueWords)
        .putChar((char) count)
        .putShort((short) runEnd)
        .position(HEADER_BYTES)
        .asLongBuffer()
        .put(words, offset(0), count * rowWords);
    return bytes;
  }

  Node copyAs(int newPage) {
    var copy = new Node(newPage, level, keyWords, valueWords);
    copyRows(0, count, copy.words, 0);
    copy.count = count;
    copy.runEnd = runEnd;
    return copy;
  }

  boolean isDirty() {
    return dirty;
  }

  void setDirty(boolean dirty) {
    this.dirty = dirty;
  }

  int page() {
    return page;
  }

  /** Returns the height above the leaves. */
  int level() {
    return level;
  }

  int keyWords() {
    return keyWords;
  }

  /** Returns the size of the values in this node's tree. */
  int valueWords() {
    return valueWords;
  }

  int count() {
    return count;
  }

  int capacity() {
    return capacity;
  }

  boolean isLeaf() {
    return level == 0;
  }

  boolean isFull() {
    return count == capacity;
  }

  boolean hasShape(int keyWords, int valueWords) {
    return this.keyWords == keyWords && this.valueWords == valueWords;
  }

  /** Tells whether a row inserted here would directly follow the one inserted last. */
  boolean continuesRun(int at) {
    return at > 0 && at == runEnd;
  }

  /** Returns the position of a key in a leaf, or the complement of where it would go. */
  int search(long[] key) {
    // A queue takes from the front and adds at the back.
    int order = compare(words, offset(0), key, keyWords);
    if (order >= 0) {
      return order == 0 ? 0 : ~0;
    }
    return compare(words, offset(count - 1), key, keyWords) < 0 ? ~count : searchPastFirst(key);
  }

  /** Returns the position in a branch of the child that a key belongs to. */
  int childFor(long[] key) {
    int at = searchPastFirst(key);
    return at >= 0 ? at : ~at - 1;
  }

  private int searchPastFirst(long[] key) {
    int low = 1;
    int high = count - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = compare(words, offset(middle), key, keyWords);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return ~low;
  }

  /** Compares the key at an offset in {@code words} with the one at the start of {@code key}. */
  static int compare(long[] words, int offset, long[] key, int keyWords) {
    for (int i = 0; i < keyWords; i++) {
      if (words[offset + i] != key[i]) {
        return words[offset + i] < key[i] ? -1 : 1;
      }
    }
    return 0;
  }

  /** Returns the page number that follows a row's key: a child, a tree's root or a free page. */
  long link(int at) {
    return words[offset(at) + keyWords];
  }

  void setLink(int at, long target) {
    words[offset(at) + keyWords] = target;
  }

  /** Returns the row by which a branch points to this node. */
  long[] rowForParent() {
    long[] row = new long[keyWords + 1];
    copyKey(0, row);
    row[keyWords] = page;
    return row;
  }

  void copyKey(int at, long[] into) {
    System.arraycopy(words, offset(at), into, 0, keyWords);
  }

  void setKey(int at, Node source, int sourceAt) {
    System.arraycopy(source.words, source.offset(sourceAt), words, offset(at), keyWords);
  }

  void copyValue(int at, long[] row) {
    System.arraycopy(words, offset(at) + keyWords, row, keyWords, valueWords);
  }

  void setValue(int at, long[] row) {
    System.arraycopy(row, keyWords, words, offset(at) + keyWords, valueWords);
  }

  void copyRows(int first, int rows, long[] into, int intoOffset) {
    System.arraycopy(words, offset(first), into, intoOffset, rows * rowWords);
  }

  /** Inserts a row into a node that is not full. */
  void insert(int at, long[] row) {
    if (gap > 0 && at < count / 2) {
      shift(0, at, -1);
      gap--;
    } else {
      if (gap + count == capacity) {
        closeGap();
      }
      shift(at, count, 1);
    }
    System.arraycopy(row, 0, words, offset(at), rowWords);
    count++;
    runEnd = at + 1;
  }

  void remove(int at) {
    if (at < count / 2) {
      shift(0, at, 1);
      gap++;
    } else {
      shift(at + 1, count, -1);
    }
    count--;
    if (at < runEnd) {
      runEnd--;
    }
  }

  /** Moves the rows from {@code first} on to the end of another node. */
  void moveRows(int first, Node to) {
    to.closeGap();
    copyRows(first, count - first, to.words, to.offset(to.count));
    to.count += count - first;
    count = first;
    runEnd = NO_RUN;
  }

  private void closeGap() {
    shift(0, count, -gap);
    gap = 0;
  }

  private void shift(int from, int to, int byRows) {
    if (from < to) {
      System.arraycopy(words, offset(from), words, offset(from + byRows), (to - from) * rowWords);
    }
  }

  private int offset(int at) {
    return (gap + at) * rowWords;
  }
}
