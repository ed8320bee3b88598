package io.spillway.broker.queue;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.MemoryBudget;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.VolumeStalledException;
import io.spillway.platform.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * One I/O manager's monitor thread. For that manager's queues, it reads messages back ahead of
 * consumers, ends delays, expires messages, and moves the largest caches to disk when memory is
 * short. It checks once a second, and can be woken.
 */
final class SpillMonitor implements AutoCloseable {
  private static final long PERIOD_MILLIS = 1000;

  /** Expired messages of several queues share one commit, up to about this size. */
  private static final int EXPIRY_BATCH_BYTES = 512 << 10;

  private final Storage storage;
  private final MemoryBudget memory;
  private final IoManager manager;
  private final Collection<MessageQueue> allQueues;
  private final Consumer<List<InFlightMessage>> expiryHandler;
  private final LongConsumer otherWork;
  private final Map<Long, MessageQueue> watched = new ConcurrentHashMap<>();
  private final Scheduler.Worker worker;
  private volatile boolean shortOfMemory;
  private volatile boolean recovered;

  /**
   * Starts the thread.
   *
   * @param otherWork is run at every step, with the current time
   */
  SpillMonitor(
      Storage storage,
      IoManager manager,
      Collection<MessageQueue> allQueues,
      Consumer<List<InFlightMessage>> expiryHandler,
      LongConsumer otherWork) {
    this.storage = storage;
    this.memory = storage.memory();
    this.manager = manager;
    this.allQueues = allQueues;
    this.expiryHandler = expiryHandler;
    this.otherWork = otherWork;
    this.worker = manager.scheduler().start("spillway-monitor", this::step);
    manager.memory().onShortage(this::onShortage);
    manager.onRecovery(this::onRecovery);
    worker.wakeWithin(PERIOD_MILLIS);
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

  void onShortage() {
    if (!shortOfMemory) {
      shortOfMemory = true;
      worker.wake();
    }
  }

  private void onRecovery() {
    recovered = true;
    worker.wake();
  }

  private long step() {
    storage.retries().retry();
    if (recovered) {
      recovered = false;
      // Any queue may hold a message whose body lies with this manager.
      allQueues.forEach(queue -> queue.maintenance().wakeConsumers());
    }
    long now = storage.now();
    long next = now + PERIOD_MILLIS;
    RuntimeException failure = null;
    List<InFlightMessage> expired = new ArrayList<>();
    long expiredBytes = 0;
    for (MessageQueue queue : watched.values()) {
      int counted = expired.size();
      try {
        next = Math.min(next, queue.maintenance().run(expired));
      } catch (VolumeStalledException e) {
        // The manager has reported it, and the work is due again in a second.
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
    otherWork.accept(now);
    long pause = shedLargest() ? 0 : Math.max(0, next - storage.now());
    if (failure != null) {
      worker.wakeWithin(pause);
      throw failure; // The scheduler logs it, and health shows it.
    }
    return pause;
  }

  private boolean isOwn(MessageQueue queue) {
    return queue.manager().equals(manager);
  }

  private void handOver(List<InFlightMessage> expired) {
    if (!expired.isEmpty()) {
      expiryHandler.accept(List.copyOf(expired));
      expired.clear();
    }
  }

  /** Halves each of its caches that is at least of the mean size, and tells whether any was. */
  private boolean shedLargest() {
    if (!shortOfMemory && !memory.isExceeded()) {
      return false;
    }
    boolean overShare = manager.memory().isNearlyUsedUp();
    Predicate<MessageQueue> compared = overShare ? this::isOwn : ableToShed();
    LongSummaryStatistics caches =
        allQueues.stream()
            .filter(compared)
            .mapToLong(queue -> queue.statistics().bytesInMemory())
            .filter(bytes -> bytes > 0)
            .summaryStatistics();
    boolean shed = false;
    if (overShare || memory.isExceeded() || caches.getSum() > memory.limit() / 8) {
      for (MessageQueue queue : allQueues) {
        shed |=
            isOwn(queue)
                && queue.statistics().bytesInMemory() >= Math.max(1, caches.getAverage())
                && queue.maintenance().shedHalf();
      }
    }
    // If the caches have nothing to give, asking again at once is no use: the next check hears it.
    shortOfMemory = !shed && (overShare || memory.roomForQueues() < memory.limit() / 16);
    return shed;
  }

  /** Caches that cannot be written would raise the mean, and then no cache would give anything. */
  private Predicate<MessageQueue> ableToShed() {
    List<IoManager> blocked =
        storage.managers().all().stream()
            .filter(other -> !other.equals(manager) && other.floor().isBlockingSends())
            .toList();
    return queue -> !blocked.contains(queue.manager());
  }

  @Override
  public void close() {
    worker.close();
  }
}
