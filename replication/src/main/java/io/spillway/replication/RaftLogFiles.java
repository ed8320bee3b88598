package io.spillway.replication;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder in which Ratis keeps its log. */
final class RaftLogFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RaftLogFiles.class);
  private static final Pattern NAME =
      Pattern.compile("log_(?:(\\d{1,18})-(\\d{1,18})|inprogress_(\\d{1,18}))");
  private static final long OPEN = Long.MAX_VALUE;

  /** Far more than a segment and one entry. */
  private static final int MAX_SEGMENT_BYTES = 16 << 20;

  private final Disk disk;
  private final Path folder;

  /** A segment's file, whose name gives its first and last index. */
  private record Segment(Path path, long first, long last) {}

  /** The entries of one sound segment, which all have the same term. */
  private record Run(long term, long first, long last) {}

  RaftLogFiles(Disk disk, Path folder) {
    this.disk = disk;
    this.folder = folder;
  }

  /**
   * Makes the files safe for Ratis to open, or throws {@link CopyNeededException} if anything that
   * this node may have acknowledged is damaged. A torn tail is cut off, and old segments are
   * dropped up to any damage that lies before the snapshot.
   *
   * @return the term of the last entry, or of the snapshot
   */
  long repair(Snapshot snapshot) {
    List<Run> runs = new ArrayList<>();
    for (Segment segment : segments()) {
      Run run = check(segment, snapshot);
      boolean follows = runs.isEmpty() || runs.get(runs.size() - 1).last() + 1 == segment.first();
      if (run == null || !follows) {
        long firstKept = run == null ? segment.last() + 1 : segment.first();
        requireApplied(firstKept - 1, snapshot, segment.path());
        LOG.warn(
            "Dropping the damaged entries before {} in {}, which have been applied",
            firstKept,
            folder);
        segments().stream()
            .filter(old -> old.first() < firstKept)
            .forEach(old -> disk.delete(old.path()));
        runs.clear();
      }
      if (run != null && run.first() <= run.last()) {
        runs.add(run);
      }
    }
    requireWhole(runs, snapshot);
    // Ratis neither checks nor syncs this file. The snapshot and the log say the same.
    disk.delete(folder.resolve("raft-meta.conf"));
    disk.createDirectories(folder);
    sync();
    return runs.isEmpty() ? snapshot.term() : runs.get(runs.size() - 1).term();
  }

  private void requireApplied(long index, Snapshot snapshot, Path file) {
    if (index >= snapshot.index()) {
      throw damaged(file, "has entries that are damaged or missing");
    }
  }

  private void requireWhole(List<Run> runs, Snapshot snapshot) {
    if (runs.isEmpty()) {
      if (!snapshot.copied() && snapshot.index() >= 0) {
        throw damaged(folder, "has no log");
      }
      return;
    }
    Run last = runs.get(runs.size() - 1);
    if (runs.get(0).first() > snapshot.index() + 1 || last.last() < snapshot.index()) {
      throw damaged(folder, "lacks entries that had been synced");
    }
  }

  /** Returns null for a closed segment that is damaged. */
  private @Nullable Run check(Segment segment, Snapshot snapshot) {
    var entries = new RaftSegment(read(segment.path()));
    long next = segment.first();
    long term = 0;
    while (next <= segment.last()) {
      LogEntryProto entry = entries.next();
      if (entry == null) {
        break;
      } else if (entry.getIndex() != next++) {
        throw damaged(segment.path(), "has entries that do not belong there");
      }
      term = entry.getTerm();
    }
    if (segment.last() != OPEN) {
      return next > segment.last() ? new Run(term, segment.first(), segment.last()) : null;
    }
    if (!entries.endsInTornWrite() || next <= snapshot.index()) {
      throw damaged(segment.path(), "is damaged at offset " + entries.position());
    }
    // A killed process may have left entries in the page cache only, and Ratis would vouch for
    // them.
    try (DiskFile file = disk.open(segment.path())) {
      file.truncate(entries.position());
      file.sync();
    }
    if (next == segment.first()) {
      disk.delete(segment.path());
    }
    return new Run(term, segment.first(), next - 1);
  }

  private static CopyNeededException damaged(Path path, String problem) {
    return new CopyNeededException(path + " " + problem + ".");
  }

  /** Reads the entries that follow an index, for as long as they are sound and without a gap. */
  void forEachAfter(long index, Consumer<LogEntryProto> action) {
    long next = index + 1;
    for (Segment segment : segments()) {
      var entries = new RaftSegment(segment.last() < next ? new byte[0] : read(segment.path()));
      for (LogEntryProto entry = entries.next(); entry != null; entry = entries.next()) {
        if (entry.getIndex() == next && next <= segment.last()) {
          action.accept(entry);
          next++;
        }
      }
    }
  }

  /** Returns the index of the first entry, or the greatest number if there is none. */
  long firstIndex() {
    return segments().stream().mapToLong(Segment::first).min().orElse(Long.MAX_VALUE);
  }

  /** Tells whether the log has the very entry at which a snapshot was taken. */
  boolean contains(Snapshot snapshot) {
    return segments().stream()
        .filter(
            segment -> segment.first() <= snapshot.index() && snapshot.index() <= segment.last())
        .map(segment -> new RaftSegment(read(segment.path())))
        .flatMap(
            entries -> Stream.iterate(entries.next(), Objects::nonNull, entry -> entries.next()))
        .anyMatch(
            entry -> entry.getIndex() == snapshot.index() && entry.getTerm() == snapshot.term());
  }

  /** Deletes the log and keeps the term and vote. The newest go first, so a crash leaves no gap. */
  void deleteLog() {
    List<Segment> segments = segments();
    for (int i = segments.size() - 1; i >= 0; i--) {
      disk.delete(segments.get(i).path());
      sync();
    }
  }

  /** Returns the last index that can go if so many bytes or entries are to be kept; -1 if none. */
  long lastIndexBeyond(long bytes, long entries) {
    List<Segment> segments = segments();
    long kept = 0;
    for (int i = segments.size() - 1; i > 0; i--) {
      kept += segments.get(i).path().toFile().length();
      if (kept >= bytes
          || segments.get(segments.size() - 1).first() - segments.get(i).first() >= entries) {
        return segments.get(i).first() - 1;
      }
    }
    return -1;
  }

  /** Returns the file that is being written, if any is. */
  Optional<Path> openSegment() {
    return segments().stream()
        .filter(segment -> segment.last() == OPEN)
        .map(Segment::path)
        .findAny();
  }

  /** Makes the names durable, which Ratis never does. */
  void sync() {
    disk.syncDirectory(folder);
  }

  private List<Segment> segments() {
    return disk.list(folder).stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .map(this::segmentNamed)
        .sorted(Comparator.comparingLong(Segment::first))
        .toList();
  }

  private Segment segmentNamed(Matcher name) {
    Path path = folder.resolve(name.group());
    return name.group(3) != null
        ? new Segment(path, Long.parseLong(name.group(3)), OPEN)
        : new Segment(path, Long.parseLong(name.group(1)), Long.parseLong(name.group(2)));
  }

  private byte[] read(Path path) {
    try (DiskFile file = disk.openToRead(path)) {
      byte[] bytes = new byte[(int) Math.min(file.size(), MAX_SEGMENT_BYTES)];
      file.read(0, bytes, 0, bytes.length);
      return bytes;
    }
  }
}
