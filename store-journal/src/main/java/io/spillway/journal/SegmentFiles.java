package io.spillway.journal;

import static java.util.Objects.requireNonNull;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The segment files of one directory: their names, and reading them. Guarded by its monitor. */
final class SegmentFiles implements AutoCloseable {
  private static final String SUFFIX = ".log";
  private static final int DIGITS = 10;
  private static final int MAX_OPEN_FILES = 16;
  private static final int COPY_CHUNK_BYTES = 1 << 20;

  private final Disk disk;
  private final Path directory;
  private final Map<Integer, DiskFile> open = new LinkedHashMap<>(MAX_OPEN_FILES, 1f, true);
  private int firstReadable;
  private volatile @Nullable JournalCorruptException damage;

  SegmentFiles(Disk disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
  }

  Path path(int segment) {
    String number = Integer.toString(segment);
    return directory.resolve("0".repeat(DIGITS - number.length()) + number + SUFFIX);
  }

  /** Returns the numbers of the segments on disk, in order. */
  List<Integer> list() {
    return disk.list(directory).stream()
        .filter(name -> name.matches("[01]\\d{9}\\.log"))
        .map(name -> Integer.parseInt(name.substring(0, DIGITS)))
        .toList();
  }

  synchronized SegmentHeader header(int segment) {
    SegmentHeader header;
    try {
      header = SegmentHeader.readFrom(file(segment), path(segment));
    } catch (JournalCorruptException e) {
      throw noteDamage(segment, e);
    }
    if (header.number() != segment) {
      throw corrupt(Position.of(segment, 0), "it is really segment " + header.number());
    }
    return header;
  }

  /** Returns the position of the end of a segment's file, which may lie beyond its last record. */
  synchronized long endOfFile(int segment) {
    return Position.of(segment, Math.min(file(segment).size(), 0xFFFF_FFFFL));
  }

  /** Returns how many bytes were read, or -1 if the segment has been discarded. */
  synchronized int read(long position, byte[] into, int length) {
    int segment = Position.segment(position);
    return segment < firstReadable
        ? -1
        : file(segment).read(Position.offset(position), into, 0, length);
  }

  /** Stops reading the segments before this one, so that their files can be deleted or reused. */
  synchronized void forgetBefore(int segment) {
    firstReadable = segment;
    for (int number : List.copyOf(open.keySet())) {
      if (number < segment) {
        requireNonNull(open.remove(number)).close();
      }
    }
  }

  /**
   * Copies a range of the log to a new directory, where it opens as after a crash. The range must
   * be synced, and none of it may be discarded meanwhile.
   */
  void copy(long from, long to, Path target, BiConsumer<Long, Long> progress) {
    disk.createDirectories(target);
    int first = Position.segment(from);
    int last = Position.segment(to);
    byte[] chunk = new byte[COPY_CHUNK_BYTES];
    for (int segment = first; segment <= last; segment++) {
      long end = segment == last ? to : header(segment + 1).previousEnd();
      try (DiskFile copy = disk.open(target.resolve(path(segment).getFileName()))) {
        for (long position = Position.of(segment, 0);
            position < end;
            position += COPY_CHUNK_BYTES) {
          int length = (int) Math.min(COPY_CHUNK_BYTES, end - position);
          if (read(position, chunk, length) != length) {
            throw corrupt(
                position, "it was cut short, or the journal was closed, while being copied");
          }
          copy.write(Position.offset(position), chunk, 0, length);
        }
        copy.sync();
      }
      progress.accept(segment - first + 1L, last - first + 1L);
    }
    disk.syncDirectory(target);
  }

  JournalCorruptException badRecord(long position) {
    return corrupt(position, "a record that had been synced fails its checksum");
  }

  JournalCorruptException corrupt(long position, String what) {
    int segment = Position.segment(position);
    return noteDamage(
        segment, new JournalCorruptException(path(segment), Position.offset(position), what));
  }

  private synchronized JournalCorruptException noteDamage(int segment, JournalCorruptException e) {
    if (segment >= firstReadable) {
      damage = e;
    }
    return e;
  }

  /** Returns the last damage that any read has met. It takes no lock. */
  @Nullable JournalCorruptException damage() {
    return damage;
  }

  private DiskFile file(int segment) {
    DiskFile file = open.get(segment);
    if (file == null) {
      if (!disk.exists(path(segment))) {
        throw corrupt(Position.of(segment, 0), "the file is missing");
      }
      if (open.size() == MAX_OPEN_FILES) {
        requireNonNull(open.remove(open.keySet().iterator().next())).close();
      }
      file = disk.openToRead(path(segment));
      open.put(segment, file);
    }
    return file;
  }

  @Override
  public synchronized void close() {
    forgetBefore(Integer.MAX_VALUE);
  }
}
