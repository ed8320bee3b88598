package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.BrokerSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the use of the queues and durable subscriptions that have {@code deleteWhenIdle}. What is
 * sent to a deleted queue is dropped, so a sender has a {@link Lease} on its queues from routing
 * until its commit is submitted. Safe for several threads.
 */
public final class IdleQueues {
  private static final int MAX_DUE_AT_ONCE = 1000;

  private final Supplier<BrokerSettings> settings;
  private final boolean enabled;
  private final Map<Long, Usage> watched = new ConcurrentHashMap<>();
  private final Lease unneeded = new Lease();

  /** One queue's use. Guarded by its own monitor, under which no other lock is taken. */
  private static final class Usage {
    final MessageQueue queue;
    final long idleMillis;
    private int leases;
    private boolean usedSinceCheck = true;
    private long idleSinceMillis;
    private boolean retired;

    Usage(MessageQueue queue, long idleMillis) {
      this.queue = queue;
      this.idleMillis = idleMillis;
    }

    /** Notes a use that begins or ends so many leases. Returns false if it is too late. */
    synchronized boolean use(int moreLeases) {
      leases += moreLeases;
      usedSinceCheck = true;
      return !retired;
    }

    synchronized boolean isDue(boolean busy, long now) {
      if (busy || usedSinceCheck || leases > 0 || now < idleSinceMillis) {
        idleSinceMillis = now;
        usedSinceCheck = false;
      }
      return now - idleSinceMillis >= idleMillis;
    }

    synchronized boolean retire() {
      retired = !usedSinceCheck;
      return retired;
    }
  }

  /** Keeps some named queues from being deleted as idle. Used by one thread at a time. */
  public final class Lease implements AutoCloseable {
    private @Nullable Set<Usage> held;

    private Lease() {}

    /** Adds queues. Returns false if one has been deleted, and so must be looked up again. */
    public boolean add(List<MessageQueue> queues) {
      for (int i = 0; enabled && i < queues.size(); i++) {
        // A subscription goes with its backlog, so a message on its way there need not keep it.
        if (isNamedQueue(queues.get(i)) && !add(queues.get(i))) {
          return false;
        }
      }
      return true;
    }

    private boolean add(MessageQueue queue) {
      Usage usage = watched.get(queue.id());
      if (usage == null) {
        return !queue.isDeleted();
      }
      held = held != null ? held : new HashSet<>();
      return usage.use(held.add(usage) ? 1 : 0);
    }

    /** Lets go of all its queues. It can then be used again. */
    @Override
    public void close() {
      if (held != null) {
        held.forEach(usage -> usage.use(-1));
        held = null;
      }
    }
  }

  public IdleQueues(Supplier<BrokerSettings> settings) {
    this.settings = settings;
    this.enabled = settings.get().deletesIdleDestinations();
  }

  /** Tells whether any queue may be deleted as idle, so that senders need leases. */
  public boolean isEnabled() {
    return enabled;
  }

  public Lease newLease() {
    return enabled ? new Lease() : unneeded;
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

  /** After a reload no queue is newly tracked, since its senders may hold no lease. */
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
      usage.use(0);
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

  private static boolean isNamedQueue(MessageQueue queue) {
    return queue.description() != null
        && requireNonNull(queue.description()).kind() == QueueInfo.Kind.QUEUE;
  }
}
