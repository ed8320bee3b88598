package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import io.spillway.store.index.LiveRecords;
import io.spillway.store.index.SegmentUsage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When the log is mostly garbage, frees the oldest segment by copying its live records to the end.
 * Only the oldest may go: deleting a middle one would lose removes whose adds are still in the log.
 * Guarded by the lock of {@link StoreMaintenance}.
 */
final class SegmentReclaimer {
  static final int BYTES_PER_STEP = 1 << 20;

  /** Records are copied in batches, or busy senders would starve reclaim of the index's lock. */
  private static final int BYTES_PER_BATCH = 64 << 10;

  private static final int LEAST_MARGIN_BYTES = 64 << 10;

  private final Disk disk;
  private final Path directory;
  private final IndexedLog log;
  private final Journal journal;
  private final long segmentSize;
  private final DiskLimits limits;
  private @Nullable JournalReader reader;
  private int segment;

  SegmentReclaimer(
      IndexedLog log, Journal journal, StoreOptions options, Disk disk, DiskLimits limits) {
    this.limits = limits;
    this.disk = disk;
    this.directory = options.journalDirectory();
    this.log = log;
    this.journal = journal;
    this.segmentSize = options.segmentSize();
  }

  /**
   * Tells whether there is enough garbage to be worth a copy. Reclaim starts before the garbage
   * equals the live data, so that it finishes before the log is twice the live data. With little
   * live data it frees at most two segments at once, so all of them can be recycled.
   */
  boolean isWorthwhile() {
    boolean critical = limits.isRefusingOptionalWrites() || isShortOfWorkingRoom();
    boolean urgent = critical || limits.isReached();
    long atMost = critical ? Math.max(segmentSize / 16, marginBytes()) : Long.MAX_VALUE;
    return log.withIndex(
        index -> {
          index.catalogue().flushPending();
          SegmentUsage usage = index.usage();
          return usage.garbageBytes()
              > (urgent
                  ? Math.min(atMost, usage.liveBytes() / 8 + segmentSize / 16)
                  : usage.liveBytes() / 4 * 3 + segmentSize * 3 / 2);
        });
  }

  /** Tells whether free space is below {@link DiskLimits#workingBytes}. Needs no lock. */
  boolean isShortOfWorkingRoom() {
    return disk.usableBytes(directory) < limits.workingBytes();
  }

  /** Returns how much of the working space other writers may use during one pass over the log. */
  long marginBytes() {
    return Math.max(1, limits.workingBytes() / 6);
  }

  /**
   * Tells whether the oldest segment's remaining live records fit on the disk. A copy that stopped
   * halfway would free nothing, and would use the space that acknowledgements need.
   */
  boolean hasRoom() {
    int oldest = Position.segment(journal.start());
    long liveBytes = log.withIndex(index -> index.usage().liveBytesIn(oldest));
    return liveBytes <= segmentSize / 32
        || liveBytes + LEAST_MARGIN_BYTES + segmentSize / 8 <= disk.usableBytes(directory);
  }

  /** Gives up the pass that is under way. What it has copied stays copied. */
  void abandon() {
    reader = null;
  }

  /** Tells whether a pass over the oldest segment has been begun and not finished. */
  boolean isUnderWay() {
    return reader != null;
  }

  /** Copies some live records forward, and tells whether the segment is finished. */
  boolean step() {
    // Any record in the segment may be huge, and a sender's checkpoint may find it dead meanwhile.
    return MessageReader.withHugeReadLock(() -> journal.syncedSegments().retaining(this::copySome));
  }

  private boolean copySome() {
    if (Position.segment(journal.start()) == Position.segment(journal.end())) {
      journal.roll();
    }
    if (reader == null || segment != Position.segment(journal.start())) {
      segment = Position.segment(journal.start());
      reader = journal.readFrom(journal.start());
    }
    JournalReader records = reader;
    reader = null;
    if (hasNothingLive()) {
      return true;
    }
    for (long limit = records.position() + BYTES_PER_STEP; records.position() < limit; ) {
      List<Located> batch = new ArrayList<>();
      boolean more = readBatch(records, batch);
      copyForward(batch);
      if (!more) {
        return true;
      }
    }
    reader = records;
    return false;
  }

  private record Located(Command command, long location) {}

  /** Tells whether the segment has more records. */
  private boolean readBatch(JournalReader records, List<Located> into) {
    for (long limit = records.position() + BYTES_PER_BATCH; records.position() < limit; ) {
      JournalRecord record = records.next();
      if (record == null || Position.segment(record.position()) != segment) {
        return false;
      }
      into.add(new Located(Command.read(record), record.position()));
    }
    return true;
  }

  private boolean hasNothingLive() {
    return log.withIndex(index -> index.usage().firstLiveSegment(segment + 1) > segment);
  }

  /** Deciding and appending under one lock means that no remove can come between them. */
  private void copyForward(List<Located> batch) {
    log.withIndex(
        index -> {
          for (Located record : batch) {
            List<Command> copies =
                LiveRecords.copyCommands(index.catalogue(), record.command(), record.location());
            if (!copies.isEmpty()) {
              log.append(copies);
            }
          }
          return null;
        });
    journal.writeBehind();
  }
}
