package io.spillway.broker.queue;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.MemoryBudget;
import io.spillway.broker.storage.Storage;
import io.spillway.platform.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The monitor thread. It reads messages back ahead of consumers, ends delays, expires messages, and
 * moves the largest caches to disk when memory is short. It checks once a second, and can be woken.
 */
public final class SpillMonitor implements AutoCloseable {

  private static final long PERIOD_MILLIS = 1000;

  /** Expired messages of several queues share one commit, up to about this size. */
  private static final int EXPIRY_BATCH_BYTES = 512 << 10;

  private final Storage storage;
  private final MemoryBudget memory;
  private final Collection<MessageQueue> queues;
  private final Map<Long, MessageQueue> watched = new ConcurrentHashMap<>();
  private final List<LongConsumer> periodicChecks = new CopyOnWriteArrayList<>();
  private final Scheduler.Worker worker;
  private final AckTimer ackTimer;
  private volatile Consumer<List<InFlightMessage>> expiryHandler = SpillMonitor::giveBack;
  private volatile boolean shortOfMemory;

  SpillMonitor(Storage storage, Collection<MessageQueue> queues) {
    this.storage = storage;
    this.memory = storage.memory();
    this.queues = queues;
    this.ackTimer = new AckTimer(storage);
    this.worker = storage.scheduler().start("spillway-monitor", this::step);
    memory.onShortage(this::onShortage);
    worker.wakeWithin(PERIOD_MILLIS);
  }

  public AckTimer ackTimer() {
    return ackTimer;
  }

  /** Adds a check that the monitor runs at every step, with the current time. */
  public void addPeriodicCheck(LongConsumer check) {
    periodicChecks.add(check);
  }

  /**
   * Sets who moves expired messages to their expiry queues. Until then they stay in place. It is
   * called with no lock held, and must move each message or give it back unseen.
   */
  public void onExpiry(Consumer<List<InFlightMessage>> handler) {
    expiryHandler = handler;
  }

  private static void giveBack(List<InFlightMessage> messages) {
    messages.forEach(message -> message.queue().inFlight().giveBack(List.of(message), false));
  }

  /** Has a queue maintained at a time. The queue's lock keeps these calls in order. */
  void watch(MessageQueue queue, long atMillis) {
    if (atMillis == Timers.NEVER) {
      watched.remove(queue.id());
    } else {
      watched.put(queue.id(), queue);
      worker.wakeWithin(Math.max(0, atMillis - storage.now()));
    }
  }

  private void onShortage() {
    if (!shortOfMemory) {
      shortOfMemory = true;
      worker.wake();
    }
  }

  private long step() {
    storage.retries().retry();
    long now = storage.now();
    long next = now + PERIOD_MILLIS;
    RuntimeException failure = null;
    List<InFlightMessage> expired = new ArrayList<>();
    long expiredBytes = 0;
    for (MessageQueue queue : watched.values()) {
      int counted = expired.size();
      try {
        next = Math.min(next, queue.maintenance().run(expired));
      } catch (RuntimeException e) {
        // One queue that cannot be read must not hold up the others.
        failure = new IllegalStateException(queue + " cannot be maintained. " + e.getMessage(), e);
      }
      for (; counted < expired.size(); counted++) {
        expiredBytes += expired.get(counted).cost();
      }
      if (expiredBytes >= EXPIRY_BATCH_BYTES) {
        handOver(expired);
        expiredBytes = 0;
      }
    }
    handOver(expired);
    periodicChecks.forEach(check -> check.accept(now));
    if (memory.groups().needsTrimming()) {
      queues.forEach(queue -> queue.maintenance().trimGroups());
    }
    boolean shed = shedLargest();
    if (failure != null) {
      worker.wakeWithin(shed ? 0 : Math.max(0, next - storage.now()));
      throw failure; // The scheduler logs it, and health shows it.
    }
    return shed ? 0 : Math.max(0, next - storage.now());
  }

  private void handOver(List<InFlightMessage> expired) {
    if (!expired.isEmpty()) {
      expiryHandler.accept(List.copyOf(expired));
      expired.clear();
    }
  }

  /** Halves every cache that is at least of the mean size, and tells whether any was. */
  private boolean shedLargest() {
    if (!shortOfMemory && !memory.isExceeded()) {
      return false;
    }
    LongSummaryStatistics caches =
        queues.stream()
            .mapToLong(queue -> queue.statistics().bytesInMemory())
            .filter(bytes -> bytes > 0)
            .summaryStatistics();
    boolean shed = false;
    if (memory.isExceeded() || caches.getSum() > memory.limit() / 8) {
      for (MessageQueue queue : queues) {
        shed |=
            queue.statistics().bytesInMemory() >= Math.max(1, caches.getAverage())
                && queue.maintenance().shedHalf();
      }
    }
    // If the caches have nothing to give, asking again at once is no use: the next check hears it.
    shortOfMemory = !shed && memory.roomForQueues() < memory.limit() / 16;
    return shed;
  }

  @Override
  public void close() {
    ackTimer.close();
    worker.close();
    storage.retries().retry();
  }
}
