package io.spillway.store;

import io.spillway.journal.Position;
import io.spillway.store.index.SegmentUsage;
import org.slf4j.LoggerFactory;

/**
 * Keeps writers from outrunning reclaim. While reclaim lags, a writer first does some of its work,
 * in proportion to the bytes written. Writers thus slow down evenly, and none waits for a thread
 * that may not be running.
 *
 * <p>To reach the garbage, reclaim may have to copy all the live data. The proportion is chosen so
 * that reclaim finishes before the remaining space is used up:
 *
 * <pre>
 * when                                  who helps     the remaining space
 * garbage nears the size of live data   senders       an eighth of the live data
 * the disk is short of working space    every writer  a sixth of the working space
 * </pre>
 *
 * <p>While the disk has room, reclaim may be behind by what an eighth of a segment owes. So a light
 * sender neither helps nor waits just because one step of the worker is long.
 *
 * <p>Helping writers queue on this object's monitor, which comes just before the lock of {@link
 * StoreMaintenance}.
 */
final class WritePacer {
  /** Eight bytes reclaimed per byte written, plus a margin for steps that copy nothing. */
  private static final long MIN_RATIO = 10;

  private final IndexedLog log;
  private final SegmentReclaimer reclaimer;
  private final StoreMaintenance maintenance;
  private final long segmentSize;
  private final long stepBytes;
  private final long stepsThatMayBeOwed;

  private volatile long nextMeasurementBytes;
  private volatile boolean shortOfRoom;
  private volatile long pacedBytesAtLastHelp;
  private long stepsDue;
  private int flushedSegment;

  WritePacer(
      IndexedLog log, SegmentReclaimer reclaimer, StoreMaintenance maintenance, int segmentSize) {
    this.log = log;
    this.reclaimer = reclaimer;
    this.maintenance = maintenance;
    this.segmentSize = segmentSize;
    this.stepBytes = Math.min(SegmentReclaimer.BYTES_PER_STEP, segmentSize);
    this.stepsThatMayBeOwed = MIN_RATIO * segmentSize / 8 / stepBytes;
  }

  /**
   * Does the reclaim work that earlier writes owe, if any. Call it without the index's lock.
   *
   * @param sending whether the write adds messages
   * @return whether the write is paced, which means that its bytes add to the work owed
   */
  boolean beforeWrite(boolean sending) {
    long written = log.submittedBytes();
    if (written >= nextMeasurementBytes) {
      nextMeasurementBytes = written + stepBytes / 2;
      shortOfRoom = reclaimer.isShortOfWorkingRoom();
    }
    boolean paced = sending || shortOfRoom;
    if (paced && isHelpDue()) {
      helpReclaim();
    }
    return paced;
  }

  private boolean isHelpDue() {
    return log.pacedBytes() - pacedBytesAtLastHelp >= stepBytes / 8;
  }

  private synchronized void helpReclaim() {
    if (!isHelpDue()) {
      return;
    }
    long paced = log.pacedBytes();
    long allowance = shortOfRoom ? 0 : stepsThatMayBeOwed;
    try {
      long ratio = ratio();
      long owed = Math.round((double) ratio * (paced - pacedBytesAtLastHelp) / stepBytes);
      stepsDue = ratio == 0 ? 0 : stepsDue + owed;
      boolean more = true;
      while (more && maintenance.steps() + allowance < stepsDue) {
        more = maintenance.run() == 0 && ratio() > 0;
      }
    } catch (RuntimeException e) {
      // The write can still go ahead. The worker will meet the same failure and report it.
      LoggerFactory.getLogger(WritePacer.class).debug("A writer could not help reclaim", e);
    }
    long steps = maintenance.steps();
    stepsDue = Math.max(steps, Math.min(stepsDue, steps + allowance));
    pacedBytesAtLastHelp = paced;
  }

  /** Returns how many bytes reclaim must process per byte written, or 0 if it is keeping up. */
  private long ratio() {
    return log.withIndex(
        index -> {
          int segment = Position.segment(log.end());
          if (segment != flushedSegment) {
            flushedSegment = segment;
            index.catalogue().flushPending(); // Pending removes would count as live data.
          }
          SegmentUsage usage = index.usage();
          if (shortOfRoom) {
            return Math.max(MIN_RATIO, usage.liveBytes() / reclaimer.marginBytes());
          }
          long garbage = usage.garbageBytes() + log.checkpointer().bytesBeingDiscarded();
          return garbage > usage.liveBytes() / 8 * 7 + segmentSize * 5 / 2 ? MIN_RATIO : 0;
        });
  }
}
