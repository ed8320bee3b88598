package io.spillway.journal;

import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The synced part of an open log's files, which never changes until it is discarded. */
public final class SyncedSegments {
  private final Journal journal;
  private final SegmentFiles files;
  private final Frames frames;
  private final Lock retention;

  /** The positions between which a log is whole. */
  public record Extent(long start, long end) {}

  SyncedSegments(Journal journal, SegmentFiles files, Frames frames, Lock retention) {
    this.journal = journal;
    this.files = files;
    this.frames = frames;
    this.retention = retention;
  }

  /** Syncs the log, and returns what a {@link SegmentCopy} needs in order to open. */
  public Extent extent() {
    return retaining(
        () -> {
          long end = journal.end();
          journal.sync(end);
          return new Extent(journal.start(), end);
        });
  }

  /** Returns a file's bytes from a position: none at its end, and null if it has been discarded. */
  public byte @Nullable [] read(long position, int limit) {
    retention.lock();
    try {
      if (position < journal.start()) {
        return null;
      }
      long left = Math.max(0, endOf(Position.segment(position)) - position);
      byte[] bytes = new byte[(int) Math.min(limit, left)];
      if (files.read(position, bytes, bytes.length) != bytes.length) {
        throw files.corrupt(
            position, "it was cut short, or the journal was closed, while being copied");
      }
      return bytes;
    } finally {
      retention.unlock();
    }
  }

  /**
   * Reads every record of the first segment after a given one.
   *
   * @return that segment, or 0 if there is none
   * @throws JournalCorruptException if it is damaged
   */
  public int verifyAfter(int previous) {
    return retaining(
        () -> {
          int segment = Math.max(previous + 1, Position.segment(journal.start()));
          if (segment > Position.segment(journal.synced())) {
            return 0;
          }
          var reader = new JournalReader(files, frames, Position.of(segment, 0), endOf(segment));
          JournalRecord record;
          do {
            record = reader.next();
          } while (record != null);
          return segment;
        });
  }

  /** Returns the damage that any read of the log has met. It takes no lock. */
  public Optional<JournalCorruptException> damage() {
    return Optional.ofNullable(files.damage());
  }

  private long endOf(int segment) {
    long synced = journal.synced();
    return segment >= Position.segment(synced) ? synced : files.header(segment + 1).previousEnd();
  }

  /** Runs an action during which no segment is discarded. A later checkpoint does that. */
  public <T> T retaining(Supplier<T> action) {
    retention.lock();
    try {
      return action.get();
    } finally {
      retention.unlock();
    }
  }
}
