package io.spillway.journal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that was read and whose checksum holds.
 *
 * @param pieces its payload. A short one is a single view, which is valid only until its reader
 *     moves on. A long one is in several arrays, since a small heap may have no gap for one.
 */
public record JournalRecord(long position, List<ByteBuffer> pieces) {
  /** The size of each piece but the last. The collector can move an array of this size. */
  public static final int PIECE_BYTES = 256 << 10;

  /** Returns the payload in one piece. */
  public ByteBuffer payload() {
    if (pieces.size() == 1) {
      return pieces.get(0);
    }
    ByteBuffer whole = ByteBuffer.allocate(Frames.bytesIn(pieces));
    pieces.forEach(piece -> whole.put(piece.duplicate()));
    return whole.flip();
  }

  /** Reads a record that must end by a limit; null if its segment has been discarded. */
  static @Nullable JournalRecord read(
      SegmentFiles files, Frames frames, long position, long limit) {
    ByteBuffer prefix = ByteBuffer.allocate(Frames.PREFIX_BYTES);
    int count = files.read(position, prefix.array(), Frames.PREFIX_BYTES);
    long next = position + Frames.PREFIX_BYTES;
    long end = next + Frames.lengthOf(prefix.getInt(0));
    List<ByteBuffer> pieces = new ArrayList<>();
    while (count > 0 && next < end && end <= limit) {
      byte[] piece = new byte[(int) Math.min(PIECE_BYTES, end - next)];
      count = files.read(next, piece, piece.length);
      pieces.add(ByteBuffer.wrap(piece));
      next += count;
    }
    if (count < 0) {
      return null;
    }
    if (pieces.isEmpty() || next != end || !frames.isValid(prefix, pieces, position)) {
      throw files.badRecord(position);
    }
    return new JournalRecord(position, pieces);
  }
}
