package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The queues that have names. Reading takes no lock; {@link Destinations} guards the changes. */
final class NamedQueues {
  private final Storage storage;
  private final QueueFactory factory;
  private final TopicRoutes routes;
  private final Map<String, MessageQueue> byName = new ConcurrentHashMap<>();
  private final Set<String> expiryQueueNames = ConcurrentHashMap.newKeySet();
  private @Nullable Observer observer;

  /** Hears of each queue that comes or goes, under the lock of {@link Destinations}. */
  interface Observer {
    void created(String name, MessageQueue queue);

    void deleted(MessageQueue queue);
  }

  NamedQueues(Storage storage, QueueFactory factory, TopicRoutes routes) {
    this.storage = storage;
    this.factory = factory;
    this.routes = routes;
  }

  @Nullable MessageQueue find(String name) {
    return byName.get(name);
  }

  void setObserver(Observer value) {
    observer = value;
  }

  void forEach(BiConsumer<String, MessageQueue> action) {
    byName.forEach(action);
  }

  List<MessageQueue> expiryQueues() {
    return expiryQueueNames.stream().map(byName::get).filter(Objects::nonNull).toList();
  }

  /** Finds out again which queues are expiry queues. */
  void reload() {
    byName.keySet().forEach(this::noteIfExpiryQueue);
  }

  private void noteIfExpiryQueue(String name) {
    if (factory.settings().expiryQueues().contains(name)) {
      expiryQueueNames.add(name);
    } else {
      expiryQueueNames.remove(name);
    }
  }

  boolean isFedByTopic(String name) {
    return factory.settings().virtualTopics().topicOf(name) != null;
  }

  MessageQueue restore(long id, Definition.Queue definition) {
    String name = definition.name();
    MessageQueue queue =
        factory.restore(id, label(name), describe(name), new Definition.Queue(name));
    queue.setPaused(definition.paused());
    return register(name, queue);
  }

  MessageQueue findOrCreate(String name, boolean withinLimits) {
    MessageQueue queue = byName.get(name);
    if (queue != null) {
      return queue;
    }
    var definition = new Definition.Queue(name);
    if (withinLimits && isFedByTopic(name)) {
      factory.checkDiskFor(label(name), definition);
    }
    queue =
        withinLimits
            ? factory.create(label(name), describe(name), definition)
            : factory.restore(
                storage.allocateSequences(1), label(name), describe(name), definition);
    // A virtual topic's queue is a subscription, so it must survive even while empty. One that is
    // declared comes back anyway, and so does not keep a broker from starting on a full disk.
    if (queue.isDurable() && isFedByTopic(name) && !factory.settings().queues().contains(name)) {
      queue.defineIn(StorageTier.JOURNAL);
    }
    if (isPattern(name)) {
      LoggerFactory.getLogger(NamedQueues.class)
          .warn("{} has been created, so to new consumers its name is not a wildcard", queue);
    }
    return register(name, queue);
  }

  /** Tells whether a name would be a wildcard to a consumer, if no queue had it. */
  boolean isPattern(String name) {
    if (!DestinationPattern.isWildcard(name)) {
      return false;
    }
    // Consumer.A.VirtualTopic.> is one queue, which many topics feed.
    Address topic = factory.settings().virtualTopics().topicOf(name);
    return topic == null || !DestinationPattern.isWildcard(topic.name());
  }

  private MessageQueue register(String name, MessageQueue queue) {
    Address topic = factory.settings().virtualTopics().topicOf(name);
    if (topic != null) {
      routes.add(fedBy(topic, queue));
    }
    noteIfExpiryQueue(name);
    // First, so that a consumer finds whatever a sender has put in the queue.
    if (observer != null) {
      observer.created(name, queue);
    }
    byName.put(name, queue);
    return queue;
  }

  /** Deletes a queue if it has that name, and tells whether it did. */
  boolean delete(String name, MessageQueue queue) {
    if (!byName.remove(name, queue)) {
      return false;
    }
    expiryQueueNames.remove(name);
    Address topic = factory.settings().virtualTopics().topicOf(name);
    if (topic != null) {
      routes.remove(fedBy(topic, queue));
    }
    if (observer != null) {
      observer.deleted(queue);
    }
    factory.delete(queue);
    return true;
  }

  private static Subscription fedBy(Address topic, MessageQueue queue) {
    var definition = new Definition.Subscription(null, null, true, topic, null, false, null, false);
    return new Subscription(definition, true, 0, null, queue);
  }

  private static QueueDescription describe(String name) {
    return QueueDescription.of(QueueInfo.Kind.QUEUE, name);
  }

  private static String label(String name) {
    return "Queue " + Printable.quote(name);
  }
}
