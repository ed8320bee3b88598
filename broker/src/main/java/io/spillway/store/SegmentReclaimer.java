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
 * Frees the oldest segment, when the log is mostly garbage, by copying its survivors to the end.
 * Only the oldest may go: deleting a middle one would lose removes whose adds are still in the log.
 * Guarded by the lock of {@link StoreMaintenance}.
 */
final class SegmentReclaimer {
  static final int BYTES_PER_STEP = 1 << 20;

  /** Taking the index's lock for each record would leave reclaim one turn among many senders'. */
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

  SegmentReclaimer(IndexedLog log, StoreOptions options, Disk disk, DiskLimits limits) {
    this.limits = limits;
    this.disk = disk;
    this.directory = options.journalDirectory();
    this.log = log;
    this.journal = log.journal();
    this.segmentSize = options.segmentSize();
  }

  /**
   * Tells whether copying would pay. It starts before garbage equals live data, so that it is done
   * before the log is twice that size.
   */
  boolean isWorthwhile() {
    boolean desperate = limits.isRefusingOptionalWrites() || isShortOfWorkingRoom();
    boolean urgent = desperate || limits.isReached();
    long atMost = desperate ? Math.max(segmentSize / 16, marginBytes()) : Long.MAX_VALUE;
    return log.withIndex(
        index -> {
          index.catalogue().settleQueues();
          SegmentUsage usage = index.catalogue().usage();
          return usage.garbageBytes()
              > (urgent
                  ? Math.min(atMost, usage.liveBytes() / 8 + segmentSize / 16)
                  : usage.liveBytes() / 4 * 3 + 2 * segmentSize);
        });
  }

  /** Any thread may ask. */
  boolean isShortOfWorkingRoom() {
    return disk.usableBytes(directory) < limits.workingBytes();
  }

  /** Returns how much of the working room other writers may use during one pass over the log. */
  long marginBytes() {
    return Math.max(1, limits.workingBytes() / 6);
  }

  /**
   * Tells whether the rest of the oldest segment's survivors fit on the disk. A copy that stopped
   * halfway would free nothing, and would have taken the room that acknowledgements need.
   */
  boolean hasRoom() {
    int oldest = Position.segment(journal.start());
    long survivors = log.withIndex(index -> index.catalogue().usage().liveBytesIn(oldest));
    return survivors <= segmentSize / 32
        || survivors + LEAST_MARGIN_BYTES + segmentSize / 8 <= disk.usableBytes(directory);
  }

  /** Gives up the pass that is under way. What it has copied stays copied. */
  void abandon() {
    reader = null;
  }

  /** Tells whether a pass over the oldest segment has been begun and not finished. */
  boolean isUnderWay() {
    return reader != null;
  }

  /** Copies some survivors forward, and tells whether it has reached the end of the segment. */
  boolean step() {
    synchronized (MessageReader.HUGE_READS) { // It cannot know how large the next record is.
      return copySome();
    }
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
    if (isDead()) {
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
      into.add(new Located(Command.read(record.payload()), record.position()));
    }
    return true;
  }

  private boolean isDead() {
    return log.withIndex(index -> index.catalogue().usage().firstLive(segment + 1) > segment);
  }

  /** Deciding and appending under one lock means that no remove can come between them. */
  private void copyForward(List<Located> batch) {
    log.withIndex(
        index -> {
          for (Located record : batch) {
            List<Command> restated =
                LiveRecords.restate(index.catalogue(), record.command(), record.location());
            if (!restated.isEmpty()) {
              log.append(restated);
            }
          }
          return null;
        });
    journal.writeBehind();
  }
}
