package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.List;
import java.util.Map;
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
  private final NamedQueues queues;
  private final NameResolver names;
  private final FailureRoutes failures;
  private final RetainedTopics retained;
  private final Attachments attachments;
  private final QueueDeletion deletion;
  private final DestinationObserver observer;
  private final Map<Address, Temporary> temporaries = new ConcurrentHashMap<>();
  private final String temporaryPrefix =
      Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";

  /** A temporary topic has no queue of its own. */
  private record Temporary(long connectionId, @Nullable MessageQueue queue) {}

  public Destinations(
      Storage storage,
      QueueRegistry registry,
      QueueFactory factory,
      BrokerSettings settings,
      DestinationObserver observer) {
    this.registry = registry;
    this.storage = storage;
    this.factory = factory;
    this.observer = observer;
    this.subscriptions = new Subscriptions(factory, routes, observer);
    this.queues = new NamedQueues(storage, factory, routes);
    this.names = new NameResolver(settings, queues, routes);
    this.failures = new FailureRoutes(this);
    this.retained = new RetainedTopics(this, storage, settings, factory, routes);
    this.attachments = new Attachments(this, storage, settings, queues, subscriptions, observer);
    this.deletion = new QueueDeletion(this, storage, queues, subscriptions);
  }

  public QueueRegistry registry() {
    return registry;
  }

  public IdleQueues idle() {
    return factory.idle();
  }

  public FailureRoutes failures() {
    return failures;
  }

  public Attachments attachments() {
    return attachments;
  }

  public QueueDeletion deletion() {
    return deletion;
  }

  public RetainedTopics retained() {
    return retained;
  }

  NameResolver names() {
    return names;
  }

  /** Returns the settings in force, which a reload replaces. */
  public BrokerSettings settings() {
    return factory.settings();
  }

  /** Puts other settings in force, and returns the queues that keep some until a restart. */
  public synchronized List<MessageQueue> reload(BrokerSettings next) {
    List<MessageQueue> behind = factory.reload(next, subscriptions::isNonDurable);
    names.reload(next);
    queues.reload();
    declare();
    attachments.reload();
    return behind;
  }

  /** Creates the declared queues that no store has brought back. */
  public void declare() {
    settings().queues().forEach(name -> namedQueue(name, false));
  }

  /** Brings back a named queue that a store knows. */
  public synchronized MessageQueue restore(long id, Definition.Queue definition) {
    return queues.restore(id, definition);
  }

  /** Brings back a durable subscription that a store knows. */
  public synchronized MessageQueue restore(long id, Definition.Subscription definition) {
    MessageQueue queue =
        RetainedTopics.isRetained(definition)
            ? retained.restore(id, definition.topic())
            : subscriptions.restore(id, definition.withPaused(false));
    queue.setPaused(definition.paused());
    return queue;
  }

  /** Stops or resumes a queue's deliveries. That is durable once the journal is next synced. */
  public synchronized void setPaused(MessageQueue queue, boolean paused) {
    RetainedMessages messages = queue.retained();
    Definition.Subscription subscription =
        messages != null
            ? RetainedTopics.definitionOf(messages.topic())
            : subscriptions.definitionOf(queue);
    String name = requireNonNull(queue.description()).name();
    Definition definition =
        subscription != null ? subscription.withPaused(paused) : new Definition.Queue(name, paused);
    factory.setPaused(queue, paused, definition);
  }

  /** Returns the queues that get a message for one destination, whose use has been allowed. */
  List<MessageQueue> queuesOf(Member member, EncodedMessage message, Client sender) {
    Address address = member.address();
    if (member.subscription() != null) {
      MessageQueue byId =
          sender.isMigration() ? routes.findById(address, member.subscription()) : null;
      if (byId != null) {
        require(Rights.Right.MANAGE, address, sender);
        return List.of(byId);
      }
      Subscription subscription = subscriptionAt(address, member.subscription());
      return subscription.wants(message, sender) ? List.of(subscription.queue()) : List.of();
    }
    if (!address.isQueue()) {
      List<MessageQueue> reached = routes.route(address, message, sender);
      retained.addTo(reached, address);
      return reached;
    }
    if (address.isTemporary()) {
      return List.of(queueAt(address));
    }
    // A forwarding rule's target is created whatever autoCreate says, since the settings name it.
    MessageQueue queue = queues.find(address.name());
    if (queue == null && !NameResolver.isPlain(address.name())) {
      names.checkMayUse(address);
    }
    return List.of(queue != null ? queue : namedQueue(address.name(), true));
  }

  private Subscription subscriptionAt(Address topic, String name) {
    Subscription subscription = routes.findShared(topic, name);
    if (subscription == null) {
      throw BrokerErrors.invalidDestination(
          "Topic %s has no shared durable subscription %s. Its first consumer creates it."
              .formatted(Printable.quote(topic.name()), Printable.quote(name)));
    }
    return subscription;
  }

  /** Returns the queue at an address, for a client that may read it. */
  public MessageQueue queueToBrowse(Address address, Client client) {
    Member source = names.browsedAt(address);
    require(Rights.Right.CONSUME, source.address(), client);
    requireOwnIfTemporary(source.address(), client);
    MessageQueue queue =
        source.subscription() == null
            ? queueAt(source.address())
            : subscriptionAt(source.address(), source.subscription()).queueFor(client.user());
    idle().touch(queue);
    return queue;
  }

  void requireOwnIfTemporary(Address source, Client reader) {
    if (source.isTemporary() && temporary(source).connectionId() != reader.connectionId()) {
      throw BrokerErrors.invalidDestination(
          "Only the connection that created temporary destination %s may consume from it."
              .formatted(Printable.quote(source.name())));
    }
  }

  /** A connection needs no right to its own temporary destinations. */
  void require(Rights.Right right, Address address, Client client) {
    if (!address.isTemporary() || temporary(address).connectionId() != client.connectionId()) {
      client.user().require(right, address);
    }
  }

  /** Returns the queue at an address. A named one is created on first use, if it may be. */
  public MessageQueue queueAt(Address address) {
    if (!address.isQueue()) {
      throw BrokerErrors.invalidDestination(
          Printable.quote(address.name()) + " is a topic, and a queue is needed here.");
    }
    if (address.isTemporary()) {
      return requireNonNull(temporary(address).queue());
    }
    Address plain = names.withoutOptions(address);
    names.checkMayUse(plain);
    return namedQueue(plain.name(), true);
  }

  /** Tells whether {@link #queueAt} has a queue of a name, or may create one. */
  public boolean mayUseQueue(String name) {
    return names.mayUse(Address.queue(name));
  }

  /** Returns a named queue without creating it; null if there is none. */
  public @Nullable MessageQueue find(String name) {
    return queues.find(name);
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
    return address.isQueue() ? queues.find(QueueName.parse(address.name()).name()) : null;
  }

  public synchronized @Nullable MessageQueue findDurable(@Nullable String clientId, String name) {
    return subscriptions.findDurable(clientId, name);
  }

  public synchronized @Nullable ConsumerSpec describeDurable(String name, Client client) {
    return subscriptions.describeDurable(name, client);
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
    return plainName(address.name());
  }

  /** Returns the queues that exist and that expired messages are moved to. */
  public List<MessageQueue> expiryQueues() {
    return queues.expiryQueues();
  }

  /** Returns a named queue, which it creates if need be, whatever autoCreate says. */
  MessageQueue namedQueue(String name, boolean withinLimits) {
    MessageQueue queue = queues.find(name);
    if (queue != null) {
      return queue;
    }
    synchronized (this) {
      return queues.findOrCreate(name, withinLimits);
    }
  }

  public void unsubscribe(String name, Client client) {
    synchronized (this) {
      subscriptions.unsubscribe(name, client);
    }
    storage.log().sync();
  }

  /** Returns an address that no temporary destination has had. */
  public Address newTemporaryAddress(Address.Kind kind) {
    return Address.temporary(kind, temporaryPrefix + storage.allocateSequences(1));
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
    observer.temporaryCreated(address, client);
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
    observer.temporaryDeleted(address);
    if (queue != null) {
      factory.delete(queue);
    } else {
      factory.releaseName(describe(address));
    }
    subscriptions.deleteAllOn(address);
  }

  boolean hasTemporary(Address address) {
    return temporaries.containsKey(address);
  }

  private Temporary temporary(Address address) {
    Temporary temporary = temporaries.get(address);
    if (temporary == null) {
      throw BrokerErrors.invalidDestination(
          label(address) + " has been deleted, or its connection has closed.");
    }
    return temporary;
  }

  private static QueueDescription describe(Address temporary) {
    return QueueDescription.of(QueueInfo.Kind.TEMPORARY, temporary.name());
  }

  private static String label(Address temporary) {
    return "Temporary destination " + Printable.quote(temporary.name());
  }
}
