package io.spillway.broker.queue;

import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;

/**
 * The monitor thread. It reads messages back ahead of consumers, ends delays, expires messages, and
 * moves the largest heads to disk when memory is short. It checks once a second, and can be woken.
 */
public final class SpillMonitor implements AutoCloseable {
  /** The time for something that need never be done. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final long PERIOD_MILLIS = 1000;

  private final InstantSource clock;
  private final MemoryBudget memory;
  private final Map<Long, MessageQueue> queues = new ConcurrentHashMap<>();
  private final Map<Long, MessageQueue> watched = new ConcurrentHashMap<>();
  private final List<LongConsumer> periodicChecks = new CopyOnWriteArrayList<>();
  private final Retries retries = new Retries();
  private final Scheduler.Worker worker;
  private volatile ExpiryHandler expiryHandler = SpillMonitor::giveBack;
  private volatile Runnable onListChange = () -> {};
  private volatile boolean crowded;

  SpillMonitor(Platform platform, MemoryBudget memory) {
    this.clock = platform.clock();
    this.memory = memory;
    this.worker = platform.scheduler().start("spillway-monitor", this::step);
    worker.wakeWithin(PERIOD_MILLIS);
  }

  /** Adds a check that is given the time at every step. */
  public void alsoCheck(LongConsumer check) {
    periodicChecks.add(check);
  }

  /** Sets what is run, under any lock, when a lasting queue is created or deleted. */
  public void onListChange(Runnable listener) {
    onListChange = listener;
  }

  /**
   * Sets who takes the expired messages that are to be kept. Until then they stay where they are.
   */
  public void onExpiry(ExpiryHandler handler) {
    expiryHandler = handler;
  }

  private static void giveBack(List<InFlightMessage> messages) {
    messages.forEach(taken -> taken.queue().inFlight().giveBack(List.of(taken), false));
  }

  public Retries retries() {
    return retries;
  }

  /** Returns every queue and subscription, by id. */
  public Map<Long, MessageQueue> queues() {
    return Collections.unmodifiableMap(queues);
  }

  void add(MessageQueue queue) {
    queues.put(queue.id(), queue);
    listChanged(queue);
  }

  void remove(MessageQueue queue) {
    queues.remove(queue.id());
    watched.remove(queue.id());
    listChanged(queue);
  }

  private void listChanged(MessageQueue queue) {
    QueueDescription description = queue.description();
    if (description != null && description.isLasting()) {
      onListChange.run();
    }
  }

  /**
   * Has a queue maintained at a time. Called under its lock, so that its calls keep their order.
   */
  void watch(MessageQueue queue, long atMillis) {
    if (atMillis == NEVER) {
      watched.remove(queue.id());
    } else {
      watched.put(queue.id(), queue);
      worker.wakeWithin(Math.max(0, atMillis - clock.millis()));
    }
  }

  /** Asks for memory on behalf of a queue that has little. */
  void makeRoom() {
    if (!crowded) {
      crowded = true;
      worker.wake();
    }
  }

  private long step() {
    retries.retry();
    long now = clock.millis();
    long next = now + PERIOD_MILLIS;
    RuntimeException failure = null;
    var expired = new ExpiredBatch();
    for (MessageQueue queue : watched.values()) {
      try {
        next = Math.min(next, queue.maintain(expired.messages));
      } catch (RuntimeException e) {
        // One queue that cannot be read must not hold up the others.
        failure = new IllegalStateException(queue + " cannot be maintained. " + e.getMessage(), e);
      }
      expired.handOverIfFull();
    }
    expired.handOver();
    periodicChecks.forEach(check -> check.accept(now));
    if (memory.groups().needsTrimming()) {
      queues.values().forEach(MessageQueue::trimGroups);
    }
    boolean shed = shedLargest();
    if (failure != null) {
      worker.wakeWithin(shed ? 0 : Math.max(0, next - clock.millis()));
      throw failure; // The scheduler logs it, and health shows it.
    }
    return shed ? 0 : Math.max(0, next - clock.millis());
  }

  /** Expired messages of several queues, which share one commit. */
  private final class ExpiredBatch {
    private static final int MAX_BYTES = 512 << 10;

    final List<InFlightMessage> messages = new ArrayList<>();
    private int counted;
    private long bytes;

    void handOverIfFull() {
      for (; counted < messages.size(); counted++) {
        bytes += messages.get(counted).cost();
      }
      if (bytes >= MAX_BYTES) {
        handOver();
      }
    }

    void handOver() {
      List<InFlightMessage> batch = List.copyOf(messages);
      messages.clear();
      counted = 0;
      bytes = 0;
      if (!batch.isEmpty()) {
        expiryHandler.expire(batch);
      }
    }
  }

  /** Halves every head that is at least of the mean size, and tells whether any was. */
  private boolean shedLargest() {
    if (!crowded && !memory.isExceeded()) {
      return false;
    }
    LongSummaryStatistics heads =
        queues.values().stream()
            .mapToLong(MessageQueue::bytesInMemory)
            .filter(bytes -> bytes > 0)
            .summaryStatistics();
    boolean shed = false;
    if (memory.isExceeded() || heads.getSum() > memory.limit() / 8) {
      for (MessageQueue queue : queues.values()) {
        shed |= queue.bytesInMemory() >= Math.max(1, heads.getAverage()) && queue.shedHalf();
      }
    }
    // If the heads have nothing to give, asking again at once is no use: the next check hears it.
    crowded = !shed && memory.roomForQueues() < memory.limit() / 16;
    return shed;
  }

  @Override
  public void close() {
    worker.close();
    retries.retry();
  }
}
