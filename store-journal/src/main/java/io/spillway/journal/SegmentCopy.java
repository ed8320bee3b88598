package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy, byte for byte, of a log that is still being written elsewhere. It is brought up to date
 * in rounds, and goes on after a crash from the start of its last segment. Used by one thread.
 */
public final class SegmentCopy {
  private static final int PIECE_BYTES = 256 << 10;

  private final Disk disk;
  private final Path directory;
  private final SegmentFiles files;

  /** Everything before this is synced. */
  private long copied;

  /** Reads the original, as {@link SyncedSegments#read} does. */
  @FunctionalInterface
  public interface Source {
    byte @Nullable [] read(long position, int limit);
  }

  /** Takes up whatever the directory holds, which must have come from the same original. */
  public SegmentCopy(Disk disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
    this.files = new SegmentFiles(disk, directory);
    disk.createDirectories(directory);
    List<Integer> present = files.list();
    copied = present.isEmpty() ? 0 : Position.of(present.get(present.size() - 1), 0);
  }

  /** Returns how many segments of an extent are not whole yet. */
  public int segmentsLeft(SyncedSegments.Extent extent) {
    return Position.segment(extent.end()) - Position.segment(Math.max(copied, extent.start())) + 1;
  }

  /** Makes the copy hold an extent. Returns false if the original has discarded some meanwhile. */
  public boolean extendTo(SyncedSegments.Extent extent, Source source) {
    files.list().stream()
        .filter(segment -> segment < Position.segment(extent.start()))
        .forEach(segment -> disk.delete(files.path(segment)));
    copied = Math.max(copied, extent.start());
    while (copyRestOfSegment(extent.end(), source)) {
      if (copied >= extent.end()) {
        return true;
      }
      copied = Position.of(Position.segment(copied) + 1, 0);
    }
    return false;
  }

  private boolean copyRestOfSegment(long end, Source source) {
    long position = copied;
    try (DiskFile file = disk.open(files.path(Position.segment(position)))) {
      file.truncate(Position.offset(position));
      while (position < end) {
        byte[] piece = source.read(position, (int) Math.min(PIECE_BYTES, end - position));
        if (piece == null) {
          return false;
        } else if (piece.length == 0) {
          break;
        }
        file.write(Position.offset(position), piece, 0, piece.length);
        position += piece.length;
      }
      file.sync();
    }
    disk.syncDirectory(directory);
    copied = position;
    return true;
  }
}
