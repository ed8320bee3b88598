package io.spillway.replication;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;
import org.jspecify.annotations.Nullable;

/**
 * Reads one of Ratis's segment files, and tells a torn tail from damage, which Ratis cannot.
 *
 * <p>A segment is a header and then entries, each a length, a protobuf and a CRC32C. It is filled
 * with zeros ahead of the writes, and no whole entry has a sector of zeros ({@link LogEntry} sees
 * to that). So an entry is provably torn if its bytes are a proper beginning up to a point, and
 * from there the rest of a sector is zeros or the file ends. Such an entry was never synced, and so
 * neither it nor any after it was acknowledged. Any other invalid entry is damage.
 */
final class RaftSegment {
  private static final byte[] HEADER = "RaftLog1".getBytes(US_ASCII);
  private static final int SECTOR_BYTES = 512;

  /** The protobuf's fields before its body, which are the term and the index. */
  private static final int LAST_NUMBER_FIELD = 2;

  private final byte[] bytes;
  private int position;

  RaftSegment(byte[] bytes) {
    this.bytes = bytes;
    boolean headed =
        bytes.length >= HEADER.length
            && Arrays.equals(bytes, 0, HEADER.length, HEADER, 0, HEADER.length);
    this.position = headed ? HEADER.length : 0;
  }

  /** Returns the offset after the last entry that was read. */
  int position() {
    return position;
  }

  /** Returns the next entry, or null if there is no valid one. */
  @Nullable LogEntryProto next() {
    if (position == 0 || position == bytes.length) {
      return null;
    }
    try {
      var in = CodedInputStream.newInstance(bytes, position, bytes.length - position);
      int length = in.readRawVarint32();
      int start = position + in.getTotalBytesRead();
      if (length <= 0 || length > bytes.length - start - Integer.BYTES) {
        return null;
      }
      var crc = new CRC32C();
      crc.update(bytes, position, start + length - position);
      if (ByteBuffer.wrap(bytes).getInt(start + length) != (int) crc.getValue()) {
        return null;
      }
      LogEntryProto entry = LogEntryProto.parser().parseFrom(bytes, start, length);
      position = start + length + Integer.BYTES;
      return entry;
    } catch (IOException e) {
      return null;
    }
  }

  /** Tells whether what follows the last valid entry is padding, or a write that never finished. */
  boolean endsInTornWrite() {
    int written = firstUnwritten() - position;
    if (written == 0 || position == 0) {
      return written == 0;
    }
    var in = CodedInputStream.newInstance(bytes, position, written);
    try {
      long end = in.readRawVarint32() + (long) in.getTotalBytesRead();
      int field;
      long value;
      do {
        field = WireFormat.getTagFieldNumber(in.readRawVarint32());
        value = in.readRawVarint64();
      } while (field > 0 && field <= LAST_NUMBER_FIELD);
      // The body's length repeats the entry's, so a damaged length cannot pass for a long entry.
      return field > 0 && in.getTotalBytesRead() + value == end && end + Integer.BYTES > written;
    } catch (IOException e) {
      return in.getTotalBytesRead() == written;
    }
  }

  private int firstUnwritten() {
    for (int start = position; start < bytes.length; ) {
      int end = Math.min(bytes.length, (start / SECTOR_BYTES + 1) * SECTOR_BYTES);
      if (IntStream.range(start, end).allMatch(at -> bytes[at] == 0)) {
        return start;
      }
      start = end;
    }
    return bytes.length;
  }
}
