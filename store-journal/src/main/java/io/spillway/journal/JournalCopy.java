package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Copies a range of a live journal to a new directory, where it opens as after a crash. */
final class JournalCopy {
  private static final int CHUNK_BYTES = 1 << 20;

  private JournalCopy() {}

  /** The range must be synced, and none of it may be discarded meanwhile. */
  static void run(
      Disk disk,
      SegmentFiles files,
      long from,
      long to,
      Path directory,
      BiConsumer<Long, Long> progress) {
    disk.createDirectories(directory);
    int first = Position.segment(from);
    int last = Position.segment(to);
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int segment = first; segment <= last; segment++) {
      long end = segment == last ? to : files.header(segment + 1).previousEnd();
      try (DiskFile copy = disk.open(directory.resolve(files.path(segment).getFileName()))) {
        for (long position = Position.of(segment, 0); position < end; position += CHUNK_BYTES) {
          int length = (int) Math.min(CHUNK_BYTES, end - position);
          if (files.read(position, chunk, length) != length) {
            throw files.corrupt(
                position, "it was cut short, or the journal was closed, while being copied");
          }
          copy.write(Position.offset(position), chunk, 0, length);
        }
        copy.sync();
      }
      progress.accept(segment - first + 1L, last - first + 1L);
    }
    disk.syncDirectory(directory);
  }
}
