package io.spillway.journal;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The layout of what a segment holds: batch headers and records, each aligned to eight bytes.
 *
 * <pre>
 * record        int length | CONTINUES, int checksum, payload, padding
 * batch header  int BATCH_MARK, int checksum, long synced position, int oldest segment, int 0
 * </pre>
 *
 * Every checksum is salted with the store's identity and the frame's position, so bytes left in a
 * recycled file, or copied from another store, never pass.
 */
record Frames(long storeId) {
  static final int ALIGNMENT = 8;
  static final int PREFIX_BYTES = 8;
  static final int BATCH_HEADER_BYTES = 24;
  static final int BATCH_MARK = 0xBA7C4ED5;

  /** Set on each record of an atomic append but its last. */
  static final int CONTINUES = 1 << 30;

  static int sizeOf(int payloadLength) {
    return (PREFIX_BYTES + payloadLength + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** Returns the length of what follows a frame's prefix, or 0 if this word starts no frame. */
  static int lengthOf(int word) {
    if (word == BATCH_MARK) {
      return BATCH_HEADER_BYTES - PREFIX_BYTES;
    }
    return word < 0 ? 0 : word & ~CONTINUES;
  }

  /** Writes a record at the buffer's position, less its tail, and returns where that belongs. */
  int putRecord(ByteBuffer out, long position, Payload payload, boolean continues) {
    int start = out.position();
    int length = payload.size();
    List<ByteBuffer> tail = payload.tail();
    int tailBytes = bytesIn(tail);
    int end = start + sizeOf(length) - tailBytes;
    out.putLong(end - ALIGNMENT, 0);
    payload.writeHeadTo(out.position(start + PREFIX_BYTES));
    int headEnd = out.position();
    if (headEnd != start + PREFIX_BYTES + length - tailBytes) {
      throw new IllegalStateException(payload.getClass() + " did not write the size that it gave");
    }
    seal(out, start, position, continues ? length | CONTINUES : length, tail);
    out.position(end);
    return headEnd;
  }

  static int bytesIn(List<ByteBuffer> pieces) {
    int bytes = 0;
    for (int i = 0; i < pieces.size(); i++) {
      bytes += pieces.get(i).remaining();
    }
    return bytes;
  }

  /** Fills in the header for which room was left at the start of a batch. */
  void putBatchHeader(ByteBuffer out, long position, long synced, int oldestSegment) {
    out.putLong(PREFIX_BYTES, synced).putInt(16, oldestSegment).putInt(20, 0);
    seal(out, 0, position, BATCH_MARK, List.of());
  }

  static long syncedPosition(ByteBuffer batchHeaderPayload) {
    return batchHeaderPayload.getLong(0);
  }

  static int oldestSegment(ByteBuffer batchHeaderPayload) {
    return batchHeaderPayload.getInt(Long.BYTES);
  }

  /** Tells whether a whole, valid frame for this position starts at an index of the buffer. */
  boolean isValid(ByteBuffer in, int start, long position) {
    if (in.limit() - start < PREFIX_BYTES) {
      return false;
    }
    int word = in.getInt(start);
    int length = lengthOf(word);
    return length > 0
        && length <= in.limit() - start - PREFIX_BYTES
        && in.getInt(start + Integer.BYTES) == checksum(in, start, position, word, List.of())
        && (word != BATCH_MARK
            || SegmentHeader.canStartAt(
                oldestSegment(in.slice(start + PREFIX_BYTES, length)), Position.segment(position)));
  }

  /** Tells whether a record's prefix and its whole payload are valid for this position. */
  boolean isValid(ByteBuffer prefix, List<ByteBuffer> payload, long position) {
    return prefix.getInt(Integer.BYTES) == checksum(prefix, 0, position, prefix.getInt(0), payload);
  }

  private void seal(ByteBuffer out, int start, long position, int word, List<ByteBuffer> tail) {
    int checksum = checksum(out, start, position, word, tail);
    out.putInt(start, word).putInt(start + Integer.BYTES, checksum);
  }

  private int checksum(ByteBuffer head, int start, long position, int word, List<ByteBuffer> tail) {
    var crc = new CRC32C();
    int headBytes = lengthOf(word) - bytesIn(tail);
    crc.update(head.array(), head.arrayOffset() + start + PREFIX_BYTES, headBytes);
    for (int i = 0; i < tail.size(); i++) {
      crc.update(tail.get(i).duplicate());
    }
    return (int) (crc.getValue() ^ mix(mix(storeId ^ position) + word));
  }

  private static long mix(long value) {
    long mixed = (value ^ value >>> 32) * 0x9E37_79B9_7F4A_7C15L;
    mixed = (mixed ^ mixed >>> 29) * 0xBF58_476D_1CE4_E5B9L;
    return mixed ^ mixed >>> 32;
  }
}
