package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.platform.Scheduler;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A store's background work: index clean-up, checkpoints, reclaim, compaction, and the removal of
 * discarded segments. Its steps are run by the store's worker thread, and by writers that {@link
 * WritePacer} makes help. They run under one lock, which comes after a queue's lock and before the
 * checkpoint lock.
 */
final class StoreMaintenance implements Scheduler.Step {
  /** How long a store with little traffic waits before it checkpoints its changes. */
  static final long QUIET_MILLIS = 2000;

  /** Under heavy writes every step pays for a checkpoint, so one batch a step would fall behind. */
  private static final int CLEANUP_BATCHES = 16;

  private final IndexedLog log;
  private final Journal journal;
  private final SegmentReclaimer reclaimer;
  private final Checkpointer checkpointer;
  private final IndexCompactor compactor;
  private final InstantSource clock;
  private final DiskLimits limits;
  private final Lock lock = new ReentrantLock(true); // Fair, so that writers get a turn.
  private final AtomicLong steps = new AtomicLong();
  private long lastCheckpointMillis;
  private boolean stopped;

  StoreMaintenance(
      IndexedLog log,
      Journal journal,
      SegmentReclaimer reclaimer,
      IndexCompactor compactor,
      InstantSource clock,
      DiskLimits limits) {
    this.log = log;
    this.journal = journal;
    this.reclaimer = reclaimer;
    this.checkpointer = log.checkpointer();
    this.compactor = compactor;
    this.clock = clock;
    this.limits = limits;
    this.lastCheckpointMillis = clock.millis();
  }

  /** Returns how many steps have been run, by the worker or by writers. */
  long steps() {
    return steps.get();
  }

  @Override
  public long run() {
    lock.lock();
    try {
      steps.incrementAndGet();
      if (stopped) {
        return Scheduler.UNTIL_WOKEN;
      }
      long waitMillis;
      try {
        waitMillis = step();
      } finally {
        journal.discarded().removeOldest(); // The step may have failed for lack of that space.
      }
      return journal.discarded().isEmpty() ? waitMillis : 0;
    } finally {
      lock.unlock();
    }
  }

  /** Waits for the step under way, and lets no other begin. */
  void stop() {
    lock.lock();
    try {
      stopped = true;
    } finally {
      lock.unlock();
    }
  }

  private long step() {
    boolean cleaned = cleanIndex();
    if (checkpointer.writeFrozen()) {
      afterCheckpoint();
    } else if (checkpointer.isDue()) {
      checkpoint();
    }
    if (cleaned) {
      return 0;
    }
    if (!reclaimer.isUnderWay()
        && (Math.abs(clock.millis() - lastCheckpointMillis) >= QUIET_MILLIS / 2
            || limits.isReached())) {
      checkpoint();
    }
    return reclaim();
  }

  /** Tells whether there was anything to clean up. */
  private boolean cleanIndex() {
    int batches = 0;
    while (batches < CLEANUP_BATCHES && log.withIndex(index -> index.cleaner().step(false))) {
      batches++;
    }
    return batches > 0;
  }

  private long reclaim() {
    if (isUrgent()) {
      journal.freePreallocatedSpace();
    }
    if (!reclaimer.isUnderWay() && !reclaimer.isWorthwhile()) {
      return checkpointer.hasUnsavedChanges() ? QUIET_MILLIS : Scheduler.UNTIL_WOKEN;
    }
    if (!reclaimer.hasRoom()) {
      reclaimer.abandon();
      return QUIET_MILLIS;
    }
    long start = journal.start();
    if (!reclaimer.step()) {
      return 0;
    }
    checkpoint();
    // The segment is kept while a transaction in it is still being cleaned up.
    return journal.start() == start ? QUIET_MILLIS : 0;
  }

  private boolean isUrgent() {
    return limits.isReached()
        || limits.isRefusingOptionalWrites()
        || reclaimer.isShortOfWorkingRoom();
  }

  private void checkpoint() {
    checkpointer.checkpoint();
    afterCheckpoint();
  }

  private void afterCheckpoint() {
    compactor.compactIfSparse(isUrgent());
    lastCheckpointMillis = clock.millis();
  }
}
