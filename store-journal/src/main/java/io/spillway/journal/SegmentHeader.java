package io.spillway.journal;

import io.spillway.platform.DiskFile;
import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The start of a segment file. It is synced before the file gets its name, so it is never torn.
 *
 * @param previousEnd where the log ended in the segment before this one
 * @param oldestSegment the first segment that was still needed when this one was begun
 */
record SegmentHeader(int version, long storeId, int number, long previousEnd, int oldestSegment) {
  static final int VERSION = 3;

  /** The version of a log that has been replicated. Any other stays open to older releases. */
  static final int REPLICATED_VERSION = 4;

  static final int BYTES = 40;
  static final int STORE_ID_OFFSET = 16;
  private static final long MAGIC = 0x5350_494C_4C4A_4E4CL; // "SPILLJNL"
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  SegmentHeader(long storeId, int number, long previousEnd, int oldestSegment) {
    this(VERSION, storeId, number, previousEnd, oldestSegment);
  }

  void writeTo(DiskFile file) {
    ByteBuffer out = ByteBuffer.allocate(BYTES);
    out.putLong(MAGIC).putInt(version).putInt(number).putLong(storeId).putLong(previousEnd);
    out.putInt(oldestSegment).putInt(HeaderChecksum.of(out, CHECKED_BYTES));
    file.write(0, out.array(), 0, BYTES);
  }

  static SegmentHeader readFrom(DiskFile file, Path path) {
    ByteBuffer in = ByteBuffer.allocate(BYTES);
    if (file.read(0, in.array(), 0, BYTES) < BYTES || in.getLong() != MAGIC) {
      throw new JournalCorruptException(path, 0, "it does not start like a journal segment");
    }
    int version = in.getInt();
    if (version > REPLICATED_VERSION) {
      throw new NewerFormatException(path, version, REPLICATED_VERSION);
    }
    if (in.getInt(CHECKED_BYTES) != HeaderChecksum.of(in, CHECKED_BYTES)) {
      throw new JournalCorruptException(path, 0, "its header fails its checksum");
    }
    int number = in.getInt();
    var header = new SegmentHeader(version, in.getLong(), number, in.getLong(), in.getInt());
    if (!canStartAt(header.oldestSegment, number)) {
      throw new JournalCorruptException(
          path, 0, "its header says that the log starts at segment " + header.oldestSegment);
    }
    return header;
  }

  /** Checks a claimed oldest segment, since opening the log deletes every segment before it. */
  static boolean canStartAt(int oldestSegment, int claimingSegment) {
    return oldestSegment >= 1 && oldestSegment <= claimingSegment;
  }
}
