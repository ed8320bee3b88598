package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Every queue, subscription and temporary destination of a broker. Routing takes no lock. Changes
 * are guarded by this object's monitor, which comes before any queue's in the lock order.
 */
public final class Destinations {
  private final Storage storage;
  private final QueueRegistry registry;
  private final QueueFactory factory;
  private final TopicRoutes routes = new TopicRoutes();
  private final Subscriptions subscriptions;
  private final Map<String, MessageQueue> queues = new ConcurrentHashMap<>();
  private final Map<Address, Temporary> temporaries = new ConcurrentHashMap<>();
  private final List<MessageQueue> moveTargets = new ArrayList<>();
  private final String temporaryPrefix =
      Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";

  /** A temporary topic has no queue of its own. */
  private record Temporary(long connectionId, @Nullable MessageQueue queue) {}

  /** A consumer, and the queue that it has been added to. */
  public record Attachment(MessageQueue queue, QueueConsumer consumer) {}

  public Destinations(Storage storage, QueueRegistry registry, QueueFactory factory) {
    this.registry = registry;
    this.storage = storage;
    this.factory = factory;
    this.subscriptions = new Subscriptions(factory, routes);
  }

  public QueueRegistry registry() {
    return registry;
  }

  /** Brings back a named queue that a store knows. */
  public synchronized MessageQueue restore(long id, Definition.Queue definition) {
    String name = definition.name();
    MessageQueue queue =
        factory.restore(id, label(name), describe(name), new Definition.Queue(name));
    queue.setPaused(definition.paused());
    return register(name, queue);
  }

  /** Brings back a durable subscription that a store knows. */
  public synchronized MessageQueue restore(long id, Definition.Subscription definition) {
    MessageQueue queue = subscriptions.restore(id, definition.withPaused(false));
    queue.setPaused(definition.paused());
    return queue;
  }

  /** Stops or resumes a queue's deliveries. That is durable once the journal is next synced. */
  public synchronized void setPaused(MessageQueue queue, boolean paused) {
    Definition.Subscription subscription = subscriptions.definitionOf(queue);
    String name = requireNonNull(queue.description()).name();
    Definition definition =
        subscription != null ? subscription.withPaused(paused) : new Definition.Queue(name, paused);
    factory.setPaused(queue, paused, definition);
  }

  /** Returns the queues that get a message which is sent to an address. */
  public List<MessageQueue> route(Address address, EncodedMessage message, Client sender) {
    checkSend(address, sender);
    return address.isQueue() ? List.of(queueAt(address)) : routes.route(address, message, sender);
  }

  /** Fails if a client may not send to an address, or it is a temporary one that has gone. */
  public void checkSend(Address address, Client sender) {
    require(Rights.Right.SEND, address, sender);
  }

  /** Returns the queue at an address, for a client that may read it. */
  public MessageQueue queueToBrowse(Address address, Client client) {
    require(Rights.Right.CONSUME, address, client);
    requireOwnIfTemporary(address, client);
    return queueAt(address);
  }

  private void requireOwnIfTemporary(Address source, Client reader) {
    if (source.isTemporary() && temporary(source).connectionId() != reader.connectionId()) {
      throw BrokerErrors.invalidDestination(
          "Only the connection that created temporary destination %s may consume from it."
              .formatted(Printable.quote(source.name())));
    }
  }

  /** A connection needs no right to its own temporary destinations. */
  private void require(Rights.Right right, Address address, Client client) {
    if (!address.isTemporary() || temporary(address).connectionId() != client.connectionId()) {
      client.user().require(right, address);
    }
  }

  /** Returns the queue at an address. A named one is created on first use. */
  public MessageQueue queueAt(Address address) {
    if (!address.isQueue()) {
      throw BrokerErrors.invalidDestination(
          Printable.quote(address.name()) + " is a topic, and a queue is needed here.");
    }
    if (address.isTemporary()) {
      return requireNonNull(temporary(address).queue());
    }
    MessageQueue queue = queues.get(address.name());
    return queue != null ? queue : namedQueue(QueueName.parse(address.name()).name(), true);
  }

  /** Returns a named queue without creating it; null if there is none. */
  public @Nullable MessageQueue find(String name) {
    return queues.get(name);
  }

  /** Counts an event for the broker, and for the queue at an address if there is one. */
  public void count(MessageEvent event, Address address, long messages, String reason) {
    MessageQueue queue = existingQueueAt(address);
    if (queue != null) {
      queue.counters().count(event, messages, reason);
    } else {
      String place = (address.isQueue() ? "Queue " : "Topic ") + Printable.quote(address.name());
      registry.totals().count(event, messages, place, reason);
    }
  }

  private @Nullable MessageQueue existingQueueAt(Address address) {
    if (address.isTemporary()) {
      Temporary temporary = temporaries.get(address);
      return temporary == null ? null : temporary.queue();
    }
    return address.isQueue() ? queues.get(QueueName.parse(address.name()).name()) : null;
  }

  public synchronized @Nullable MessageQueue findDurable(@Nullable String clientId, String name) {
    return subscriptions.findDurable(clientId, name);
  }

  public static boolean isValidName(String name) {
    return !name.isEmpty() && name.length() <= Address.MAX_NAME_LENGTH;
  }

  /** Returns the name of the queue that an address with this name leads to. */
  public static String plainName(String name) {
    String plain = name;
    // To the end, so that the name whose rights were checked is the one that is used.
    for (String longer = null; !plain.equals(longer); plain = QueueName.parse(longer).name()) {
      longer = plain;
    }
    return plain;
  }

  /** Returns the name of the queue or topic that an address leads to. */
  public static String plainName(Address address) {
    return address.isQueue() ? plainName(address.name()) : address.name();
  }

  /** Keeps an operator from deleting a move's target, and tells whether it still exists. */
  public synchronized boolean pin(MessageQueue queue) {
    return !queue.isDeleted() && moveTargets.add(queue);
  }

  public synchronized void unpin(MessageQueue queue) {
    moveTargets.remove(queue);
  }

  /** Deletes a named queue or a durable subscription, unless it is being consumed from. */
  public synchronized void delete(MessageQueue queue) {
    // Under the queue's monitor too, so that no operator takes a message after the check.
    synchronized (queue) {
      QueueStatistics statistics = queue.statistics();
      if (statistics.consumers() > 0 || statistics.inFlight() > 0) {
        throw BrokerErrors.inUse(
            "%s has %d consumer(s) and %d message(s) in flight. Close their connections first, or purge it instead."
                .formatted(queue, statistics.consumers(), statistics.inFlight()));
      }
      if (moveTargets.contains(queue)) {
        throw BrokerErrors.inUse(queue + " is having messages moved to it. Wait for that to end.");
      }
      String name = requireNonNull(queue.description()).name();
      if (queues.remove(name, queue)) {
        Address topic = QueueName.virtualTopicOf(name);
        if (topic != null) {
          routes.remove(fedBy(topic, queue));
        }
        factory.delete(queue);
      } else {
        subscriptions.delete(queue);
      }
    }
  }

  /**
   * Returns a dead-letter or expiry queue. It is created even past {@code maxDestinations}, since
   * only the settings can name one, and messages would otherwise be stuck where they are.
   */
  public MessageQueue configuredQueue(String name) {
    MessageQueue queue = queues.get(name);
    return queue != null ? queue : namedQueue(plainName(name), false);
  }

  /** Returns the queues that exist and that expired messages are moved to. */
  public List<MessageQueue> expiryQueues() {
    return factory.expiryQueueNames().stream().map(queues::get).filter(Objects::nonNull).toList();
  }

  private synchronized MessageQueue namedQueue(String name, boolean withinLimits) {
    MessageQueue queue = queues.get(name);
    if (queue == null) {
      var definition = new Definition.Queue(name);
      if (withinLimits && QueueName.virtualTopicOf(name) != null) {
        factory.checkDiskFor(label(name), definition);
      }
      queue =
          withinLimits
              ? factory.create(label(name), describe(name), definition)
              : factory.restore(storage.takeNumbers(1), label(name), describe(name), definition);
      if (queue.isDurable() && QueueName.virtualTopicOf(name) != null) {
        // A virtual topic's queue is a subscription, so it must survive even while empty.
        queue.defineIn(StorageTier.JOURNAL);
      }
      register(name, queue);
    }
    return queue;
  }

  private MessageQueue register(String name, MessageQueue queue) {
    Address topic = QueueName.virtualTopicOf(name);
    if (topic != null) {
      routes.add(fedBy(topic, queue));
    }
    queues.put(name, queue);
    return queue;
  }

  private static Subscription fedBy(Address topic, MessageQueue queue) {
    var definition = new Definition.Subscription(null, null, true, topic, null, false, null, false);
    return new Subscription(definition, true, 0, null, queue);
  }

  /** Adds a consumer to the queue or subscription that it asks for. */
  public Attachment attach(
      ConsumerSpec spec,
      @Nullable Selector selector,
      Client client,
      long sessionId,
      Runnable onReady) {
    Address source = spec.source();
    Attachment attachment;
    synchronized (this) {
      requireOwnIfTemporary(source, client);
      require(Rights.Right.CONSUME, source, client);
      MessageQueue queue =
          source.isQueue() ? queueAt(source) : subscriptions.open(spec, selector, client);
      boolean exclusive =
          queue.settings().exclusive()
              || (source.isQueue() && QueueName.parse(source.name()).exclusive());
      // A subscription's selector has done its work by the time a message is in its queue.
      var consumer =
          new QueueConsumer(sessionId, source.isQueue() ? selector : null, exclusive, onReady);
      queue.addConsumer(consumer);
      attachment = new Attachment(queue, consumer);
    }
    if (spec.durable() || (source.isQueue() && QueueName.virtualTopicOf(source.name()) != null)) {
      try {
        storage.log().sync(); // The subscription must be durable before its consumer is told of it.
      } catch (RuntimeException e) {
        detach(attachment);
        throw e;
      }
    }
    return attachment;
  }

  public synchronized void detach(Attachment attachment) {
    attachment.queue().removeConsumer(attachment.consumer());
    subscriptions.consumerLeft(attachment.queue());
  }

  public void unsubscribe(String name, Client client) {
    synchronized (this) {
      subscriptions.unsubscribe(name, client);
    }
    storage.log().sync();
  }

  /** Returns an address that no temporary destination has had. */
  public Address newTemporaryAddress(Address.Kind kind) {
    return Address.temporary(kind, temporaryPrefix + storage.takeNumbers(1));
  }

  public synchronized void createTemporary(Address address, Client client) {
    String label = label(address);
    if (!address.isTemporary() || temporaries.containsKey(address)) {
      throw BrokerErrors.invalidDestination(label + " cannot be created under that name.");
    }
    factory.checkRoomFor(label, temporaries.size());
    MessageQueue queue = null;
    if (address.isQueue()) {
      queue = factory.create(label, describe(address), new Definition.Temporary());
    } else {
      factory.reserveName(label, describe(address));
    }
    temporaries.put(address, new Temporary(client.connectionId(), queue));
  }

  /** Deletes a temporary destination, if it still exists and has no consumer. */
  public synchronized void deleteTemporary(Address address) {
    Temporary temporary = temporaries.get(address);
    if (temporary == null) {
      return;
    }
    MessageQueue queue = temporary.queue();
    if (queue != null
        ? queue.statistics().consumers() > 0
        : subscriptions.hasConsumersOn(address)) {
      throw BrokerErrors.inUse(label(address) + " has a consumer. Close it first.");
    }
    temporaries.remove(address);
    if (queue != null) {
      factory.delete(queue);
    } else {
      factory.releaseName(describe(address));
    }
    subscriptions.deleteAllOn(address);
  }

  private Temporary temporary(Address address) {
    Temporary temporary = temporaries.get(address);
    if (temporary == null) {
      throw BrokerErrors.invalidDestination(
          label(address) + " has been deleted, or its connection has closed.");
    }
    return temporary;
  }

  private static QueueDescription describe(String queueName) {
    return QueueDescription.of(QueueInfo.Kind.QUEUE, queueName);
  }

  private static QueueDescription describe(Address temporary) {
    return QueueDescription.of(QueueInfo.Kind.TEMPORARY, temporary.name());
  }

  private static String label(Address temporary) {
    return "Temporary destination " + Printable.quote(temporary.name());
  }

  private static String label(String queueName) {
    return "Queue " + Printable.quote(queueName);
  }
}
