package io.spillway.broker.queue;

import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.Storage;
import java.util.List;

/**
 * One queue's background work, run by the {@link SpillMonitors}. Guarded by the queue's monitor.
 */
final class QueueMaintenance {

  private final MessageQueue queue;
  private final Storage storage;
  private final SpillMonitors monitor;
  private final QueueContents contents;
  private final Consumers consumers;
  private long dueAtMillis = Timers.NEVER;

  QueueMaintenance(
      MessageQueue queue,
      Storage storage,
      SpillMonitors monitor,
      QueueContents contents,
      Consumers consumers) {
    this.queue = queue;
    this.storage = storage;
    this.monitor = monitor;
    this.contents = contents;
    this.consumers = consumers;
  }

  /** Tells the monitor if work is due sooner than it knows. Every change to the queue ends here. */
  void schedule() {
    long at = contents.nextMaintenance();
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
        dueAtMillis = now + QueueContents.RETRY_MILLIS;
        boolean failed = true;
        try {
          contents.maintain(now, queue.inFlight(), expired);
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
    long count = contents.countDelayed(now);
    schedule();
    return count;
  }

  /** Moves half of the cache to disk, and tells whether it could. */
  boolean shedHalf() {
    synchronized (queue) {
      boolean shed = queue.isLive() && contents.shedHalf();
      contents.shrinkIfIdle();
      schedule();
      return shed;
    }
  }

  /** Brings the cache within its limits, after messages have been put in front of others. */
  void trimCache() {
    synchronized (queue) {
      contents.trimAndWake();
    }
  }

  /** Has the consumers look again, since a stalled volume has come back. */
  void wakeConsumers() {
    synchronized (queue) {
      consumers.wakeAll();
    }
  }

  void trimGroups() {
    synchronized (queue) {
      consumers.trimGroups();
    }
  }
}
