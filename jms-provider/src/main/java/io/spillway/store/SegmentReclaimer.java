package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import io.spillway.store.index.SegmentUsage;
import io.spillway.store.index.Survivors;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frees the oldest segment, when the log is mostly garbage, by copying its survivors to the end.
 * Only the oldest may go: deleting a middle one would lose removes whose adds are still in the log.
 * Owned by the store's housekeeping worker.
 */
final class SegmentReclaimer {
  private static final int BYTES_PER_STEP = 1 << 20;

  private static final int LEAST_MARGIN_BYTES = 64 << 10;

  private final Disk disk;
  private final Path directory;
  private final IndexedLog log;
  private final Journal journal;
  private final long segmentSize;
  private @Nullable JournalReader reader;
  private int segment;

  SegmentReclaimer(IndexedLog log, StoreOptions options, Disk disk) {
    this.disk = disk;
    this.directory = options.journalDirectory();
    this.log = log;
    this.journal = log.journal();
    this.segmentSize = options.segmentSize();
  }

  /**
   * Tells whether copying would pay. It starts before garbage equals live data, so that it is done
   * before the log is twice that size.
   *
   * @param urgent whether the disk is so full that sends are being refused
   */
  boolean isWorthwhile(boolean urgent) {
    return log.withIndex(
        index -> {
          index.catalogue().settleQueues();
          SegmentUsage usage = index.catalogue().usage();
          return usage.garbageBytes()
              > (urgent
                  ? usage.liveBytes() / 8 + segmentSize / 16
                  : usage.liveBytes() / 4 * 3 + 2 * segmentSize);
        });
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
      JournalRecord record = records.next();
      if (record == null || Position.segment(record.position()) != segment) {
        return true;
      }
      copyForward(Command.read(record.payload()), record.position());
    }
    reader = records;
    return false;
  }

  private boolean isDead() {
    return log.withIndex(index -> index.catalogue().usage().firstLive(segment + 1) > segment);
  }

  /** Deciding and appending under one lock means that no remove can come between them. */
  private void copyForward(Command command, long location) {
    log.withIndex(
        index -> {
          List<Command> restated = Survivors.restate(index.catalogue(), command, location);
          return restated.isEmpty() ? location : log.append(restated);
        });
    journal.writeBehind();
  }
}
