package io.spillway.broker.destination;

import static io.spillway.broker.destination.QueueLease.isNamedQueue;
import static java.util.Objects.requireNonNull;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.BrokerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Tracks the use of the queues and durable subscriptions that have {@code deleteWhenIdle}. Safe for
 * several threads.
 */
public final class IdleQueues {
  private static final int MAX_DUE_AT_ONCE = 1000;

  private final Supplier<BrokerSettings> settings;
  private final boolean enabled;
  private final Map<Long, Usage> watched = new ConcurrentHashMap<>();

  /** One queue's use. Guarded by its own monitor, under which no other lock is taken. */
  private static final class Usage {
    final MessageQueue queue;
    final long idleMillis;
    private int leaseMark;
    private boolean usedSinceCheck = true;
    private long idleSinceMillis;

    Usage(MessageQueue queue, long idleMillis) {
      this.queue = queue;
      this.idleMillis = idleMillis;
    }

    synchronized void touch() {
      usedSinceCheck = true;
    }

    synchronized boolean isDue(boolean busy, long now) {
      boolean used = usedSinceCheck || !queue.leases().isUnusedSince(leaseMark);
      if (busy || used || now < idleSinceMillis) {
        idleSinceMillis = now;
        usedSinceCheck = false;
        leaseMark = queue.leases().mark();
      }
      return now - idleSinceMillis >= idleMillis;
    }

    synchronized boolean retire() {
      return !usedSinceCheck && queue.leases().retire(leaseMark);
    }
  }

  public IdleQueues(Supplier<BrokerSettings> settings) {
    this.settings = settings;
    this.enabled = settings.get().deletesIdleDestinations();
  }

  /** Starts to track a queue if its settings ask for that. No sender may know of it yet. */
  void watch(MessageQueue queue) {
    QueueDescription description = queue.description();
    if (!enabled || description == null || !description.isLasting()) {
      return;
    }
    long idleMillis = settings.get().deleteWhenIdle(description.name()).toMillis();
    if (idleMillis > 0 && !mustStay(queue)) {
      watched.put(queue.id(), new Usage(queue, idleMillis));
    }
  }

  /** A queue that its next use could not bring back must stay. */
  private boolean mustStay(MessageQueue queue) {
    String name = requireNonNull(queue.description()).name();
    return isNamedQueue(queue)
        && (settings.get().queues().contains(name)
            || !settings.get().autoCreate(name)
            || !NameResolver.isPlain(name));
  }

  /** Stops tracking a queue that a reload has declared, or whose autoCreate it has turned off. */
  void forgetIfItMustStay(MessageQueue queue) {
    if (enabled && mustStay(queue)) {
      forget(queue);
    }
  }

  /** Stops tracking a queue that has been deleted. */
  void forget(MessageQueue queue) {
    watched.remove(queue.id());
  }

  /** Starts a queue's idle time again. */
  void touch(MessageQueue queue) {
    Usage usage = watched.get(queue.id());
    if (usage != null) {
      usage.touch();
    }
  }

  /** Returns some of the queues that have been idle for long enough. One thread calls it. */
  List<MessageQueue> findDue(long now) {
    List<MessageQueue> due = new ArrayList<>();
    for (Usage usage : watched.values()) {
      if (usage.isDue(isBusy(usage.queue), now) && due.size() < MAX_DUE_AT_ONCE) {
        due.add(usage.queue);
      }
    }
    return due;
  }

  /** Refuses all further leases on a queue that was due, unless it has been used since. */
  boolean retire(MessageQueue queue) {
    Usage usage = watched.get(queue.id());
    return usage != null && !isBusy(queue) && usage.retire();
  }

  /** An operator who has paused a queue is taken to be using it. */
  private boolean isBusy(MessageQueue queue) {
    QueueStatistics statistics = queue.statistics();
    long messages = isNamedQueue(queue) ? statistics.depth() : statistics.inFlight();
    // No publisher would bring a virtual topic's queue back, so even a wildcard consumer keeps it.
    boolean consumed =
        statistics.consumersByName() > 0 || (statistics.consumers() > 0 && isFedByTopic(queue));
    return consumed || messages > 0 || queue.isPaused();
  }

  private boolean isFedByTopic(MessageQueue queue) {
    return settings.get().virtualTopics().topicOf(requireNonNull(queue.description()).name())
        != null;
  }
}
