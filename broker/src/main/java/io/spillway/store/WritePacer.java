package io.spillway.store;

import io.spillway.journal.Position;
import io.spillway.store.index.SegmentUsage;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * Keeps writers from outrunning reclaim. While it lags, a writer first does reclaim's work, in
 * proportion to what has been written. So writers slow down evenly, and none waits for a thread
 * that may not be running.
 *
 * <p>To reach the garbage, reclaim may have to copy all the live data. The proportion is such that
 * it gets through before the room is used up:
 *
 * <pre>
 * when                                  who helps     the room that is left
 * garbage nears the size of live data   senders       an eighth of the live data
 * the disk is short of working room     every writer  a sixth of the working room
 * </pre>
 *
 * <p>Helpers queue on this object's monitor, which comes just before the lock of {@link
 * Housekeeping}.
 */
final class WritePacer {
  /** Eight, with some to spare for steps that copy nothing. */
  private static final long LEAST_RATIO = 10;

  private final IndexedLog log;
  private final SegmentReclaimer reclaimer;
  private final StoreMaintenance maintenance;
  private final long segmentSize;
  private final long stepBytes;

  private final AtomicLong writtenBytes = new AtomicLong();
  private final AtomicLong chargedBytes = new AtomicLong();

  private volatile long nextMeasurementBytes;
  private volatile boolean shortOfRoom;
  private volatile long paidBytes;
  private long stepsWhenPaid;
  private int settledSegment;

  WritePacer(
      IndexedLog log, SegmentReclaimer reclaimer, StoreMaintenance maintenance, int segmentSize) {
    this.log = log;
    this.reclaimer = reclaimer;
    this.maintenance = maintenance;
    this.segmentSize = segmentSize;
    this.stepBytes = Math.min(SegmentReclaimer.BYTES_PER_STEP, segmentSize);
  }

  /** Counts an append between two positions. Call it under the index's lock. */
  void wrote(long from, long to, boolean sending) {
    long bytes = Position.segment(from) == Position.segment(to) ? to - from : Position.offset(to);
    writtenBytes.addAndGet(bytes);
    if (sending || shortOfRoom) {
      chargedBytes.addAndGet(bytes);
    }
  }

  /** Does the work that earlier writes owe, if any. Call it without the index's lock. */
  void beforeWrite(boolean sending) {
    long written = writtenBytes.get();
    if (written >= nextMeasurementBytes) {
      nextMeasurementBytes = written + stepBytes / 2;
      shortOfRoom = reclaimer.isShortOfWorkingRoom();
    }
    if ((sending || shortOfRoom) && isPaymentDue()) {
      pay();
    }
  }

  private boolean isPaymentDue() {
    return chargedBytes.get() - paidBytes >= stepBytes / 8;
  }

  private synchronized void pay() {
    if (!isPaymentDue()) {
      return;
    }
    long charged = chargedBytes.get();
    try {
      long goal = stepsWhenPaid + Math.round((double) ratio() * (charged - paidBytes) / stepBytes);
      boolean more = true;
      while (more && maintenance.steps() < goal) {
        more = maintenance.run() == 0 && ratio() > 0;
      }
    } catch (RuntimeException e) {
      // It is no reason to refuse this write. The worker meets the same failure, and reports it.
      LoggerFactory.getLogger(WritePacer.class).debug("A writer could not help reclaim", e);
    }
    stepsWhenPaid = maintenance.steps();
    paidBytes = charged;
  }

  /** Returns how many bytes reclaim must get through for each one written; 0 if it keeps up. */
  private long ratio() {
    return log.withIndex(
        index -> {
          int segment = Position.segment(log.journal().end());
          if (segment != settledSegment) {
            settledSegment = segment;
            index.catalogue().settleQueues(); // Until then, pending removes count as live data.
          }
          SegmentUsage usage = index.catalogue().usage();
          if (shortOfRoom) {
            return Math.max(LEAST_RATIO, usage.liveBytes() / reclaimer.marginBytes());
          }
          long garbage = usage.garbageBytes() + log.bytesBeingDiscarded();
          return garbage > usage.liveBytes() / 8 * 7 + segmentSize * 5 / 2 ? LEAST_RATIO : 0;
        });
  }
}
