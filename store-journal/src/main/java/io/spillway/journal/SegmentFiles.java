package io.spillway.journal;

import static java.util.Objects.requireNonNull;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The segment files of one directory: their names, and reading them. Guarded by its monitor. */
final class SegmentFiles implements AutoCloseable {
  private static final String SUFFIX = ".log";
  private static final int DIGITS = 10;
  private static final int MAX_OPEN_FILES = 16;

  private final Disk disk;
  private final Path directory;
  private final Map<Integer, DiskFile> open = new LinkedHashMap<>(MAX_OPEN_FILES, 1f, true);
  private int firstReadable;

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
    List<Integer> numbers = new ArrayList<>();
    for (String name : disk.list(directory)) {
      if (name.matches("[01]\\d{9}\\.log")) {
        numbers.add(Integer.parseInt(name.substring(0, DIGITS)));
      }
    }
    return numbers;
  }

  synchronized SegmentHeader header(int segment) {
    SegmentHeader header = SegmentHeader.readFrom(file(segment), path(segment));
    if (header.number() != segment) {
      throw corrupt(Position.of(segment, 0), "it is really segment " + header.number());
    }
    return header;
  }

  synchronized long size(int segment) {
    return file(segment).size();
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

  JournalCorruptException corrupt(long position, String what) {
    return new JournalCorruptException(
        path(Position.segment(position)), Position.offset(position), what);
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
