package io.spillway.journal;

import io.spillway.platform.DiskFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Records that go to one segment together. They are copied into one buffer, except for their {@link
 * Payload#tail}s. Owned by the {@link AppendBuffer}, and once drained by the {@link SegmentWriter}.
 */
final class Batch {
  /** Bytes that go in the file just before the buffer's byte at an index. */
  private record Splice(int index, ByteBuffer bytes) {}

  private final long start;
  private final ByteBuffer bytes;
  private final boolean hasHeader;
  private final List<Splice> splices = new ArrayList<>(0);
  private int splicedBytes;

  Batch(long start, ByteBuffer bytes, boolean hasHeader) {
    this.start = start;
    this.bytes = bytes;
    this.hasHeader = hasHeader;
  }

  /** Returns the position of the first byte. */
  long start() {
    return start;
  }

  long end() {
    return start + bytes.position() + splicedBytes;
  }

  ByteBuffer bytes() {
    return bytes;
  }

  /** Tells whether the buffer begins with space for a batch header. */
  boolean hasHeader() {
    return hasHeader;
  }

  /** Adds all the records or none, since half an append must never reach the disk. */
  void putAll(Frames frames, List<? extends Payload> records) {
    int positionBefore = bytes.position();
    int splicesBefore = splices.size();
    int splicedBefore = splicedBytes;
    try {
      for (int i = 0; i < records.size(); i++) {
        Payload record = records.get(i);
        int tailIndex = frames.putRecord(bytes, end(), record, i + 1 < records.size());
        List<ByteBuffer> tail = record.tail();
        for (int piece = 0; piece < tail.size(); piece++) {
          splices.add(new Splice(tailIndex, tail.get(piece)));
        }
        splicedBytes += Frames.bytesIn(tail);
      }
    } catch (RuntimeException | Error e) {
      bytes.position(positionBefore);
      splicedBytes = splicedBefore;
      while (splices.size() > splicesBefore) {
        splices.remove(splices.size() - 1);
      }
      throw e;
    }
  }

  void writeTo(DiskFile file) {
    long offset = Position.offset(start);
    int from = 0;
    for (Splice splice : splices) {
      ByteBuffer piece = splice.bytes();
      offset += write(file, offset, bytes, from, splice.index());
      offset += write(file, offset, piece, piece.position(), piece.limit());
      from = splice.index();
    }
    write(file, offset, bytes, from, bytes.position());
  }

  private static int write(DiskFile file, long offset, ByteBuffer source, int from, int to) {
    if (from < to) {
      file.write(offset, source.array(), source.arrayOffset() + from, to - from);
    }
    return to - from;
  }
}
