package io.spillway.journal;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Walks the frames of one segment through large sequential reads. Owned by one thread. */
final class FrameScanner {
  private static final int CHUNK_BYTES = 256 << 10;

  private final SegmentFiles files;
  private final Frames frames;
  private final long limit;
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private long chunkStart;
  private long position;

  FrameScanner(SegmentFiles files, Frames frames, long from, long limit) {
    this.files = files;
    this.frames = frames;
    this.limit = limit;
    this.position = from;
    this.chunkStart = from;
  }

  long position() {
    return position;
  }

  /** Tells whether a valid frame starts here. Call this before asking about the frame. */
  boolean atValidFrame() {
    return load(Frames.PREFIX_BYTES)
        && load(Frames.PREFIX_BYTES + Frames.lengthOf(word()))
        && frames.isValid(chunk, index(), position);
  }

  /** Returns the record that starts here if it is a long one, which needs no large buffer. */
  @Nullable JournalRecord readIfLong() {
    return load(Frames.PREFIX_BYTES) && plausibleLength() > JournalRecord.PIECE_BYTES
        ? JournalRecord.read(files, frames, position, limit)
        : null;
  }

  boolean isBatchHeader() {
    return word() == Frames.BATCH_MARK;
  }

  boolean continues() {
    return !isBatchHeader() && (word() & Frames.CONTINUES) != 0;
  }

  /** Returns a view that is valid until the scanner moves. */
  ByteBuffer payload() {
    return chunk.slice(index() + Frames.PREFIX_BYTES, Frames.lengthOf(word()));
  }

  void skipFrame() {
    position = Position.after(position, Frames.lengthOf(word()));
    if (chunk.capacity() > CHUNK_BYTES) {
      chunk = ByteBuffer.allocate(0); // Do not keep a buffer that grew for one large record.
      chunkStart = position;
    }
  }

  /** Moves to the next place where a frame could start, and tells whether there is one. */
  boolean skipWord() {
    position += Frames.ALIGNMENT;
    return load(Frames.PREFIX_BYTES);
  }

  /** Returns how many bytes {@link #atValidFrame} would have to checksum here. */
  int plausibleLength() {
    int length = Frames.lengthOf(word());
    return position + length <= limit ? length : 0;
  }

  /** Moves over anything to the next valid batch header, and tells whether there was one. */
  boolean seekBatchHeader() {
    for (; load(Frames.BATCH_HEADER_BYTES); position += Frames.ALIGNMENT) {
      if (isBatchHeader() && frames.isValid(chunk, index(), position)) {
        return true;
      }
    }
    return false;
  }

  private int index() {
    return (int) (position - chunkStart);
  }

  private int word() {
    return chunk.getInt(index());
  }

  /** Makes the chunk hold this many bytes from the position, if the segment has that many. */
  private boolean load(int bytes) {
    if (position + bytes <= chunkStart + chunk.limit()) {
      return true;
    }
    if (position + bytes > limit) {
      return false;
    }
    int wanted = (int) Math.min(Math.max(bytes, CHUNK_BYTES), limit - position);
    if (chunk.capacity() < wanted) {
      chunk = ByteBuffer.allocate(wanted);
    }
    chunkStart = position;
    chunk.limit(Math.max(0, files.read(position, chunk.array(), wanted)));
    return chunk.limit() >= bytes;
  }
}
