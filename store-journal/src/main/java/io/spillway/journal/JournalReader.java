package io.spillway.journal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records between two positions, in order. Owned by one thread. */
public final class JournalReader {
  private final SegmentFiles files;
  private final Frames frames;
  private final long to;
  private long segmentEnd;
  private FrameScanner scanner;
  private boolean continues;

  JournalReader(SegmentFiles files, Frames frames, long from, long to) {
    this.files = files;
    this.frames = frames;
    this.to = to;
    this.scanner = scan(from);
  }

  /**
   * Returns the next record, or null at the end.
   *
   * @throws JournalCorruptException if it is damaged
   */
  public @Nullable JournalRecord next() {
    while (scanner.position() < to) {
      long position = scanner.position();
      if (position == segmentEnd) {
        scanner = scan(Position.of(Position.segment(position) + 1, 0));
        continue;
      }
      JournalRecord record = scanner.readIfLong();
      if (record == null && !scanner.atValidFrame()) {
        throw files.badRecord(position);
      }
      if (scanner.isBatchHeader()) {
        scanner.skipFrame();
      } else {
        record = record != null ? record : new JournalRecord(position, List.of(scanner.payload()));
        continues = scanner.continues();
        scanner.skipFrame();
        return record;
      }
    }
    return null;
  }

  /** Returns the position just past the last record read. */
  public long position() {
    return scanner.position();
  }

  /** Tells whether the last record read was the last of its atomic append. */
  public boolean betweenAppends() {
    return !continues;
  }

  private FrameScanner scan(long from) {
    int segment = Position.segment(from);
    if (files.header(segment).storeId() != frames.storeId()) {
      throw files.corrupt(Position.of(segment, 0), "the file belongs to another store");
    }
    segmentEnd = segment == Position.segment(to) ? to : files.header(segment + 1).previousEnd();
    // A damaged header could claim any end, which must not size a buffer beyond the file.
    long limit = Math.min(segmentEnd, files.endOfFile(segment));
    return new FrameScanner(
        files, frames, Math.max(from, Position.of(segment, SegmentHeader.BYTES)), limit);
  }
}
