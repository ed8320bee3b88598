package io.spillway.broker.queue;

import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.dispatch.DeliveryHorizon;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.SelectorIndexes;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One queue's background work, which the {@link SpillMonitor} runs: delays, expiry, read-ahead,
 * merging large commits and building indexes. Guarded by the queue's monitor.
 */
final class QueueMaintenance {
  private static final long RETRY_MILLIS = 1000;

  private final MessageQueue queue;
  private final Storage storage;
  private final SpillMonitor monitor;
  private final QueueContents contents;
  private final Backlog backlog;
  private final MessageCache cache;
  private final Timers timers;
  private final SelectorIndexes indexes;
  private final DeliveryHorizon horizon;
  private final Consumers consumers;
  private @Nullable ExpirySweep expiry;
  private long dueAtMillis = Timers.NEVER;

  QueueMaintenance(
      MessageQueue queue,
      Storage storage,
      SpillMonitor monitor,
      QueueContents contents,
      Backlog backlog,
      MessageCache cache,
      Timers timers,
      SelectorIndexes indexes,
      DeliveryHorizon horizon,
      Consumers consumers) {
    this.queue = queue;
    this.storage = storage;
    this.monitor = monitor;
    this.contents = contents;
    this.backlog = backlog;
    this.cache = cache;
    this.timers = timers;
    this.indexes = indexes;
    this.horizon = horizon;
    this.consumers = consumers;
  }

  /** Tells the monitor if work is due sooner than it knows. Every change to the queue ends here. */
  void schedule() {
    long at = 0;
    if (!cache.isReadingAhead()
        && !contents.isMerging()
        && !indexes.isBuilding()
        && !timers.isCounting()) {
      at = Math.min(timers.nextDue().time(), expiry == null ? timers.nextExpiry() : expiry.next());
      at = Math.min(at, horizon.nextReview(contents.depth()));
      at = backlog.hasUnwritten() ? Math.min(at, storage.now() + RETRY_MILLIS) : at;
    }
    if (at < dueAtMillis) {
      dueAtMillis = at;
      monitor.watch(queue, at);
    }
  }

  /**
   * Does a piece of any work that is due, and returns when there will be more.
   *
   * @param expired is given the expired messages that are to be kept, which are then in flight
   */
  long run(List<InFlightMessage> expired) {
    synchronized (queue) {
      long now = storage.now();
      if (dueAtMillis <= now && queue.isLive()) {
        dueAtMillis = now + RETRY_MILLIS;
        boolean failed = true;
        try {
          step(now, expired);
          failed = false;
        } finally {
          if (failed) {
            consumers.wakeAll(); // They meet the same failure, and so are told of it.
          }
        }
        dueAtMillis = Timers.NEVER;
        monitor.watch(queue, Timers.NEVER);
        schedule();
      }
      return dueAtMillis;
    }
  }

  private void step(long now, List<InFlightMessage> expired) {
    contents.releaseDue(now);
    if (timers.isCounting()) {
      timers.countDelayed(now);
    }
    contents.merge();
    cache.readAhead(now);
    indexes.buildInBackground();
    backlog.retryUnwritten();
    horizon.review(contents.depth(), now);
    expiry =
        expiry != null
            ? expiry
            : new ExpirySweep(contents, queue.inFlight(), cache, backlog, timers);
    expiry.sweep(now, expired);
    expiry = expiry.next() == Timers.NEVER ? null : expiry;
  }

  /** Takes a sample for the rates, and keeps the count of delayed messages close to the clock. */
  void sample(long now) {
    synchronized (queue) {
      queue.counters().sample(now);
      countDelayed(now);
    }
  }

  /** Returns how many messages are delayed. If that takes long, the monitor finishes the count. */
  long countDelayed(long now) {
    if (!queue.isLive()) {
      return 0;
    }
    long count = timers.countDelayed(now);
    schedule();
    return count;
  }

  /** Moves half of the cache to disk, and tells whether it could. */
  boolean shedHalf() {
    synchronized (queue) {
      boolean shed = queue.isLive() && cache.shedHalf() && !backlog.hasUnwritten();
      if (shed) {
        cache.stopReadingAhead();
      }
      contents.shrinkIfIdle();
      schedule();
      return shed;
    }
  }

  void trimGroups() {
    synchronized (queue) {
      consumers.trimGroups();
    }
  }
}
