package io.spillway.index;

import java.nio.ByteBuffer;

/**
 * Reads MapDB's table of record offsets straight from the file. Loading MapDB takes hundreds of
 * milliseconds, and this lets a restarted broker deliver messages before MapDB is loaded.
 *
 * <p>The table is a chain of slices. Each has a link to the next, then one entry per record.
 */
final class RecordTable {
  /** MapDB's unit of room. The table's first slice is shared with the header. */
  static final int SLICE_BYTES = 1 << 20;

  private static final long FIRST_LINK = 32_864;
  private static final long FIRST_ENTRY = FIRST_LINK + 16;
  private static final int SLICE_LINK = 8;
  private static final int SLICE_ENTRY = 16;

  // The other bits hold a size, flags and parity.
  private static final long LINK_MASK = ~0xFFFFL;
  private static final long OFFSET_MASK = 0xFFFF_FFFF_FFF0L;

  private RecordTable() {}

  /** Returns the bytes that the table gives for a page. The caller must verify the checksum. */
  static byte[] read(LazyFile file, long fileBytes, int page) {
    long link = FIRST_LINK;
    long sliceEnd = SLICE_BYTES;
    long entry = FIRST_ENTRY + (page - 1L) * Long.BYTES;
    while (entry >= sliceEnd) {
      long slice = follow(file, link);
      if (slice == 0) {
        throw new IndexDamagedException(file.path(), page, "the record table ends before it");
      }
      entry = slice + SLICE_ENTRY + (entry - sliceEnd);
      link = slice + SLICE_LINK;
      sliceEnd = slice + SLICE_BYTES;
    }
    long offset = readLong(file, entry) & OFFSET_MASK;
    if (offset >= fileBytes) {
      throw new IndexDamagedException(file.path(), page, "it lies beyond the end of the file");
    }
    return file.read(offset, Page.BYTES);
  }

  /** Makes sure that the chain ends. MapDB would follow a circle until the heap ran out. */
  static void checkLinks(LazyFile file) {
    long slice = follow(file, FIRST_LINK);
    while (slice != 0) {
      slice = follow(file, slice + SLICE_LINK);
    }
  }

  private static long follow(LazyFile file, long link) {
    long slice = readLong(file, link) & LINK_MASK;
    if (slice != 0 && (slice < link || slice >= file.size())) {
      throw new IndexDamagedException(
          file.path(), Page.NONE, "the record table has a bad link at offset " + link);
    }
    return slice;
  }

  private static long readLong(LazyFile file, long position) {
    return ByteBuffer.wrap(file.read(position, Long.BYTES)).getLong();
  }
}
