package io.spillway.journal;

import java.nio.ByteBuffer;

/** A range of the journal that was fetched in one read, and may hold several records. */
public final class JournalSlice {
  private final SegmentFiles files;
  private final Frames frames;
  private final long start;
  private final ByteBuffer bytes;

  JournalSlice(SegmentFiles files, Frames frames, long start, ByteBuffer bytes) {
    this.files = files;
    this.frames = frames;
    this.start = start;
    this.bytes = bytes;
  }

  /**
   * Returns the payload of the record at a position within this span.
   *
   * @throws JournalCorruptException if it is damaged
   */
  public ByteBuffer record(long position) {
    int index = (int) (position - start);
    if (!frames.isValid(bytes, index, position)) {
      throw files.badRecord(position);
    }
    return bytes.slice(index + Frames.PREFIX_BYTES, Frames.lengthOf(bytes.getInt(index)));
  }
}
