package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The monitor threads: a {@link SpillMonitor} for each I/O manager. That of the default manager
 * also does the timed work of the broker as a whole.
 */
public final class SpillMonitors implements AutoCloseable {
  private final Storage storage;
  private final Collection<MessageQueue> queues;
  private final Map<IoManager, SpillMonitor> monitors = new LinkedHashMap<>();
  private final List<LongConsumer> periodicChecks = new CopyOnWriteArrayList<>();
  private final AckTimer ackTimer;
  private volatile Consumer<List<InFlightMessage>> expiryHandler = SpillMonitors::giveBack;

  SpillMonitors(Storage storage, Collection<MessageQueue> queues) {
    this.storage = storage;
    this.queues = queues;
    this.ackTimer = new AckTimer(storage);
    for (IoManager manager : storage.managers().all()) {
      LongConsumer otherWork = manager.isDefault() ? this::check : now -> {};
      monitors.put(manager, new SpillMonitor(storage, manager, queues, this::expire, otherWork));
    }
    storage.memory().onShortage(() -> monitors.values().forEach(SpillMonitor::onShortage));
  }

  public AckTimer ackTimer() {
    return ackTimer;
  }

  /** Adds a check that one monitor runs at every step, with the current time. */
  public void addPeriodicCheck(LongConsumer check) {
    periodicChecks.add(check);
  }

  /**
   * Sets who moves expired messages to their expiry queues. Until then they stay in place. Any
   * monitor calls it, with no lock held, and it must move each message or give it back unseen.
   */
  public void onExpiry(Consumer<List<InFlightMessage>> handler) {
    expiryHandler = handler;
  }

  private void expire(List<InFlightMessage> messages) {
    expiryHandler.accept(messages);
  }

  private static void giveBack(List<InFlightMessage> messages) {
    messages.forEach(message -> message.queue().inFlight().giveBack(List.of(message), false));
  }

  /** Has a queue maintained at a time. The queue's lock keeps these calls in order. */
  void watch(MessageQueue queue, long atMillis) {
    requireNonNull(monitors.get(queue.manager())).watch(queue, atMillis);
  }

  private void check(long now) {
    periodicChecks.forEach(check -> check.accept(now));
    if (storage.memory().groups().needsTrimming()) {
      queues.forEach(queue -> queue.maintenance().trimGroups());
    }
  }

  @Override
  public void close() {
    ackTimer.close();
    monitors.values().forEach(SpillMonitor::close);
    storage.retries().retry();
  }
}
