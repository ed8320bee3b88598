package io.spillway.store;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The file that ties an I/O manager's directory to one store. There is one in that directory and
 * one in the data directory, and every start gives both a new stamp. So a copy of either directory
 * stops matching once the original has been used again.
 *
 * @param id a random number, which stays when the manager is renamed or moved
 * @param stamp {@link #NO_STAMP} until the manager's directory is known to have its marker
 * @param nextStamp what a start is about to write to the manager's directory
 * @param directory where the manager was at the last start; empty in its own directory
 */
record ManagerMarker(long id, long stamp, long nextStamp, String directory) {
  static final String FILE = "manager";
  static final long NO_STAMP = 0;

  private static final long MAGIC = 0x5350_494C_4C4D_4752L; // "SPILLMGR"
  private static final int VERSION = 1;
  private static final int LEAST_BYTES = 40;
  private static final int MOST_BYTES = 128 << 10;

  /** Tells whether the marker in a manager's directory was written for this one. */
  boolean matches(ManagerMarker found) {
    return found.id == id && (found.stamp == stamp || found.stamp == nextStamp);
  }

  void writeTo(Disk disk, Path file) {
    byte[] path = directory.getBytes(StandardCharsets.UTF_8);
    ByteBuffer out = ByteBuffer.allocate(LEAST_BYTES + path.length);
    out.putLong(MAGIC).putInt(VERSION).putLong(id).putLong(stamp).putLong(nextStamp).put(path);
    out.putInt(HeaderChecksum.of(out, out.position()));
    try (DiskFile marker = disk.open(file)) {
      marker.write(0, out.array(), 0, out.capacity());
      marker.sync();
    }
  }

  /** Returns null if the file is missing or damaged. */
  static @Nullable ManagerMarker readFrom(Disk disk, Path file) {
    if (!disk.exists(file)) {
      return null;
    }
    ByteBuffer in;
    try (DiskFile marker = disk.openToRead(file)) {
      in = ByteBuffer.allocate((int) Math.min(marker.size(), MOST_BYTES));
      marker.read(0, in.array(), 0, in.capacity());
    }
    int checked = in.capacity() - Integer.BYTES;
    if (in.capacity() < LEAST_BYTES
        || in.getLong() != MAGIC
        || in.getInt(checked) != HeaderChecksum.of(in, checked)) {
      return null;
    }
    int version = in.getInt();
    if (version > VERSION) {
      throw new NewerFormatException(file, version, VERSION);
    }
    return new ManagerMarker(
        in.getLong(),
        in.getLong(),
        in.getLong(),
        new String(in.array(), in.position(), checked - in.position(), StandardCharsets.UTF_8));
  }
}
