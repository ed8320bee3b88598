package io.spillway.store;

import io.spillway.platform.Scheduler;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A store's background work: settling, checkpoints, reclaim and compaction. Its steps are taken by
 * its worker, and by writers that {@link WritePacer} has told to help. They run under one lock,
 * which comes after a queue's and before the checkpoint's.
 */
final class StoreMaintenance implements Scheduler.Step {
  /** How long a quiet store goes before what little has changed is checkpointed. */
  static final long QUIET_MILLIS = 2000;

  private final IndexedLog log;
  private final SegmentReclaimer reclaimer;
  private final InstantSource clock;
  private final DiskLimits limits;
  private final Lock lock = new ReentrantLock(true); // Fair, or a busy worker would keep it.
  private final AtomicLong steps = new AtomicLong();
  private long lastCheckpointMillis;
  private boolean stopped;

  StoreMaintenance(
      IndexedLog log, SegmentReclaimer reclaimer, InstantSource clock, DiskLimits limits) {
    this.log = log;
    this.reclaimer = reclaimer;
    this.clock = clock;
    this.limits = limits;
    this.lastCheckpointMillis = clock.millis();
  }

  /** Returns how many steps have been taken, by anybody. */
  long steps() {
    return steps.get();
  }

  @Override
  public long run() {
    lock.lock();
    try {
      steps.incrementAndGet();
      return stopped ? Scheduler.UNTIL_WOKEN : step();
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
    boolean settled = log.withIndex(index -> index.cleaner().step(false));
    if (log.isCheckpointDue()) {
      checkpoint();
    }
    if (settled) {
      return 0;
    }
    if (reclaimer.isUnderWay()
        || (Math.abs(clock.millis() - lastCheckpointMillis) < QUIET_MILLIS / 2
            && !limits.isReached())) {
      return reclaim();
    }
    checkpoint();
    return reclaim();
  }

  private long reclaim() {
    if (isUrgent()) {
      log.journal().giveUpSpareRoom();
    }
    if (!reclaimer.isUnderWay() && !reclaimer.isWorthwhile()) {
      return log.hasChangedSinceCheckpoint() ? QUIET_MILLIS : Scheduler.UNTIL_WOKEN;
    }
    if (!reclaimer.hasRoom()) {
      reclaimer.abandon();
      return QUIET_MILLIS;
    }
    long start = log.journal().start();
    if (!reclaimer.step()) {
      return 0;
    }
    checkpoint();
    // The segment stays if a transaction that it holds is still being settled.
    return log.journal().start() == start ? QUIET_MILLIS : 0;
  }

  private boolean isUrgent() {
    return limits.isReached()
        || limits.isRefusingOptionalWrites()
        || reclaimer.isShortOfWorkingRoom();
  }

  private void checkpoint() {
    log.checkpoint();
    log.compactIfSparse(isUrgent());
    lastCheckpointMillis = clock.millis();
  }
}
