package io.spillway.store;

import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/**
 * A store's background work: settling, checkpoints, reclaim and compaction. Owned by its worker.
 */
final class Housekeeping implements Scheduler.Step {
  /** How long a quiet store goes before what little has changed is checkpointed. */
  static final long QUIET_MILLIS = 2000;

  private final IndexedLog log;
  private final SegmentReclaimer reclaimer;
  private final InstantSource clock;
  private final BooleanSupplier diskIsFull;
  private long lastCheckpointMillis;

  Housekeeping(
      IndexedLog log, StoreOptions options, Platform platform, BooleanSupplier diskIsFull) {
    this.log = log;
    this.reclaimer = new SegmentReclaimer(log, options, platform.disk());
    this.clock = platform.clock();
    this.diskIsFull = diskIsFull;
    this.lastCheckpointMillis = clock.millis();
  }

  @Override
  public long run() {
    boolean settled = log.withIndex(index -> index.settlement().step(false));
    if (log.isCheckpointDue()) {
      checkpoint();
    }
    if (settled) {
      return 0;
    }
    if (reclaimer.isUnderWay()
        || (Math.abs(clock.millis() - lastCheckpointMillis) < QUIET_MILLIS / 2
            && !diskIsFull.getAsBoolean())) {
      return reclaim();
    }
    checkpoint();
    return reclaim();
  }

  private long reclaim() {
    boolean urgent = diskIsFull.getAsBoolean();
    if (urgent) {
      log.journal().giveUpSpareRoom();
    }
    if (!reclaimer.isUnderWay() && !reclaimer.isWorthwhile(urgent)) {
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

  private void checkpoint() {
    log.checkpoint();
    log.compactIfSparse(diskIsFull.getAsBoolean());
    lastCheckpointMillis = clock.millis();
  }
}
