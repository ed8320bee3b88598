package io.spillway.broker.queue;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.statistics.BrokerTotals;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.broker.storage.Storage;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every queue and subscription of a broker, by id. Safe for several threads. */
public final class QueueRegistry {
  private final Storage storage;
  private final Map<Long, MessageQueue> queues = new ConcurrentHashMap<>();
  private final BrokerTotals totals;
  private final SpillMonitors monitor;
  private volatile Runnable onListChange = () -> {};
  private volatile @Nullable Observer observer;

  /** Hears of each queue that comes or goes, under any lock. */
  public interface Observer {
    void created(MessageQueue queue);

    void deleted(MessageQueue queue);
  }

  /** Starts the queues' {@link #monitor}, which the caller must close before the storage. */
  public QueueRegistry(Storage storage) {
    this.storage = storage;
    this.totals = new BrokerTotals(storage.now());
    this.monitor = new SpillMonitors(storage, queues.values());
  }

  public BrokerTotals totals() {
    return totals;
  }

  public SpillMonitors monitor() {
    return monitor;
  }

  /** Makes an empty queue. Nothing is written until a message needs it. */
  public MessageQueue create(QueueIdentity identity) {
    var queue = new MessageQueue(storage, identity, this);
    queues.put(queue.id(), queue);
    if (observer != null) {
      observer.created(queue);
    }
    listChanged(queue);
    return queue;
  }

  public @Nullable MessageQueue find(long id) {
    return queues.get(id);
  }

  /** Returns a live view, which includes the broker's own queues. */
  public Collection<MessageQueue> all() {
    return Collections.unmodifiableCollection(queues.values());
  }

  /** Sets what is run, under any lock, when a lasting queue is created or deleted. */
  public void onListChange(Runnable listener) {
    onListChange = listener;
  }

  public void setObserver(Observer value) {
    observer = value;
  }

  /** Takes a sample for the traffic rates of the broker and of each of its users' queues. */
  public void sample(long now) {
    totals.sample(now);
    for (MessageQueue queue : queues.values()) {
      if (queue.description() != null) {
        queue.maintenance().sample(now);
      }
    }
  }

  void remove(MessageQueue queue) {
    queues.remove(queue.id());
    monitor.watch(queue, Timers.NEVER);
    if (observer != null) {
      observer.deleted(queue);
    }
    listChanged(queue);
  }

  private void listChanged(MessageQueue queue) {
    QueueDescription description = queue.description();
    if (description != null && description.isLasting()) {
      onListChange.run();
    }
  }
}
