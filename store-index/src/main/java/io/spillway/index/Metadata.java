package io.spillway.index;

import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The first page, from which everything else is found.
 *
 * @param pageCount the highest page number handed out
 * @param freePages how many pages are free, those that hold the free list included
 * @param fileBytes the least length of the file, by which a truncated one is known at once
 * @param state the caller's bytes
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and Index copies the array in and out.
record Metadata(
    int pageCount,
    long catalogueRoot,
    long freeListHead,
    int freePages,
    long fileBytes,
    byte[] state) {
  static final int FORMAT_VERSION = 1;

  /** MapDB keeps the first megabyte for itself and puts the first record right after it. */
  static final long OFFSET = RecordTable.SLICE_BYTES;

  static final Metadata EMPTY =
      new Metadata(Page.METADATA, Page.NONE, Page.NONE, 0, 0, new byte[0]);

  /** "SPILLIDX". */
  private static final long MAGIC = 0x5350494C4C494458L;

  /** Reads the page without MapDB's help. Returns null if it is missing, torn or not ours. */
  static @Nullable Metadata read(LazyFile file) {
    byte[] bytes = file.read(OFFSET, Page.BYTES);
    ByteBuffer in = ByteBuffer.wrap(bytes).position(Page.CHECKSUM_BYTES);
    if (!Page.isIntact(Page.METADATA, bytes) || in.getLong() != MAGIC) {
      return null;
    }
    int version = in.getInt();
    if (version > FORMAT_VERSION) {
      throw new NewerFormatException(file.path(), version, FORMAT_VERSION);
    }
    int pageCount = in.getInt();
    long catalogueRoot = in.getLong();
    long freeListHead = in.getLong();
    int freePages = in.getInt();
    long fileBytes = in.getLong();
    int stateBytes = in.getChar();
    if (version < 1 || pageCount < Page.METADATA || stateBytes > Index.MAX_STATE_BYTES) {
      return null;
    }
    byte[] state = new byte[stateBytes];
    in.get(state);
    return new Metadata(pageCount, catalogueRoot, freeListHead, freePages, fileBytes, state);
  }

  byte[] toBytes() {
    byte[] bytes = new byte[Page.BYTES];
    ByteBuffer.wrap(bytes)
        .position(Page.CHECKSUM_BYTES)
        .putLong(MAGIC)
        .putInt(FORMAT_VERSION)
        .putInt(pageCount)
        .putLong(catalogueRoot)
        .putLong(freeListHead)
        .putInt(freePages)
        .putLong(fileBytes)
        .putChar((char) state.length)
        .put(state);
    return bytes;
  }

  Metadata withFileBytes(long bytes) {
    return new Metadata(pageCount, catalogueRoot, freeListHead, freePages, bytes, state);
  }
}
