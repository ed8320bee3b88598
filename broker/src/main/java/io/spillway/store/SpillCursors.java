package io.spillway.store;

import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the spill files stood at a clean shutdown. The cursor file exists only while the broker is
 * down, so an intact one proves that everything was synced and nothing has been delivered since.
 *
 * @param storeId of the journal whose queues these messages belong to
 */
record SpillCursors(long storeId, Cursor write, Cursor read) {
  private static final long MAGIC = 0x5350_494C_4C43_5552L; // "SPILLCUR"
  private static final int VERSION = 1;
  private static final int BYTES = 64;
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  /**
   * A place in the spill files.
   *
   * @param count how many messages are still to be delivered before it
   */
  record Cursor(int file, long count, long offset) {
    static Cursor at(long position, long count) {
      return new Cursor(Position.segment(position), count, Position.offset(position));
    }
  }

  void writeTo(Disk disk, Path path) {
    ByteBuffer out = ByteBuffer.allocate(BYTES).putLong(MAGIC).putInt(VERSION).putLong(storeId);
    for (Cursor cursor : List.of(write, read)) {
      out.putInt(cursor.file()).putLong(cursor.count()).putLong(cursor.offset());
    }
    out.putInt(HeaderChecksum.of(out, CHECKED_BYTES));
    try (DiskFile file = disk.open(path)) {
      file.write(0, out.array(), 0, BYTES);
      file.sync();
    }
  }

  /** Returns null if the file is missing or damaged. */
  static @Nullable SpillCursors readFrom(Disk disk, Path path) {
    if (!disk.exists(path)) {
      return null;
    }
    ByteBuffer in = ByteBuffer.allocate(BYTES);
    try (DiskFile file = disk.openToRead(path)) {
      if (file.read(0, in.array(), 0, BYTES) < BYTES || in.getLong() != MAGIC) {
        return null;
      }
    }
    int version = in.getInt();
    if (in.getInt(CHECKED_BYTES) != HeaderChecksum.of(in, CHECKED_BYTES)) {
      return null;
    }
    if (version > VERSION) {
      throw new NewerFormatException(path, version, VERSION);
    }
    return new SpillCursors(
        in.getLong(),
        new Cursor(in.getInt(), in.getLong(), in.getLong()),
        new Cursor(in.getInt(), in.getLong(), in.getLong()));
  }
}
