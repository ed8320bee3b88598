package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Rights.Right;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.MigrationClient;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.selector.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The four kinds of subscription, and their naming rules. Guarded by {@link Destinations}. */
final class Subscriptions {
  private final QueueFactory factory;
  private final TopicRoutes routes;
  private final DestinationObserver observer;
  private final Map<Name, Subscription> named = new HashMap<>();
  private final Map<Long, Subscription> byQueueId = new HashMap<>();

  /** Durable and non-durable subscriptions may share a name. */
  private record Name(boolean durable, @Nullable String clientId, @Nullable String name) {
    static Name of(Subscription subscription) {
      Definition.Subscription definition = subscription.definition();
      return new Name(subscription.durable(), definition.clientId(), definition.name());
    }
  }

  /**
   * What a subscription is to be like, if it is new.
   *
   * @param except the topics whose messages reach its consumer through another subscription
   * @param backfilled whether a crash is to delete it, until it has had its retained messages
   */
  record Terms(List<DestinationPattern> except, boolean backfilled) {}

  Subscriptions(QueueFactory factory, TopicRoutes routes, DestinationObserver observer) {
    this.factory = factory;
    this.routes = routes;
    this.observer = observer;
  }

  /** Returns the subscription that a new consumer is to use, creating or replacing it as due. */
  MessageQueue open(
      ConsumerSpec spec, Address topic, @Nullable Selector selector, Client client, Terms terms) {
    String clientId = client.clientId();
    if (!spec.durable() || !MigrationClient.subscribesForAnother(clientId)) {
      return open(spec, topic, selector, client, terms, client.user().name());
    }
    client.user().require(Right.MANAGE, topic.name());
    String subscriberId = MigrationClient.subscriberOf(requireNonNull(clientId));
    var subscriber = new Client(client.connectionId(), subscriberId, client.user());
    return open(spec, topic, selector, subscriber, terms, Subscription.NO_OWNER);
  }

  private MessageQueue open(
      ConsumerSpec spec,
      Address topic,
      @Nullable Selector selector,
      Client client,
      Terms terms,
      @Nullable String owner) {
    if (spec.durable() && !spec.shared() && client.clientId() == null) {
      throw BrokerErrors.illegalState(
          "An unshared durable subscription needs a client id. Set one on the connection.");
    }
    Subscription existing =
        find(new Name(spec.durable(), client.clientId(), spec.subscriptionName()), client.user());
    var wanted =
        new Definition.Subscription(
            client.clientId(),
            spec.subscriptionName(),
            (existing != null && existing.isMigrated())
                ? existing.definition().shared()
                : spec.shared(),
            topic,
            selector == null ? null : selector.text(),
            spec.noLocal(),
            existing != null ? existing.definition().owner() : owner,
            /* paused= */ false);
    if (existing != null) {
      checkCanJoin(existing, wanted, spec.shared());
      if (existing.definition().equals(wanted)) {
        return existing.queue();
      }
    }
    if (spec.durable()) {
      factory.checkDiskFor(label(wanted), wanted);
    }
    if (existing != null) {
      delete(existing);
    }
    MessageQueue queue =
        spec.durable()
            ? factory.create(label(wanted), describe(wanted, true), wanted)
            : factory.createNonDurable(label(wanted), describe(wanted, false));
    define(queue, wanted, existing != null && existing.queue().isPaused(), terms.backfilled());
    var subscription =
        new Subscription(
            wanted, spec.durable(), client.connectionId(), selector, queue, terms.except());
    if (Advisory.isTopic(topic)) {
      byQueueId.put(queue.id(), subscription);
      observer.subscribed(
          new AdvisorySubscription(topic.name(), selector, terms.except(), client, queue));
    } else {
      add(subscription);
    }
    return queue;
  }

  private void define(
      MessageQueue queue, Definition.Subscription definition, boolean paused, boolean backfilled) {
    if (queue.isDurable() && backfilled) {
      factory.defineAsTemporary(queue);
    } else if (queue.isDurable()) {
      queue.defineIn(StorageTier.JOURNAL);
    }
    // To the operator who paused it, a new selector does not make it another subscription.
    if (paused && backfilled) {
      queue.setPaused(true); // That is stored with its lasting definition.
    } else if (paused) {
      factory.setPaused(queue, true, definition.withPaused(true));
    }
  }

  /**
   * Returns the subscription that {@code topic::name} stands for: a shared durable one with no
   * client id. It has the selector of the consumer that created it, and is never replaced.
   */
  MessageQueue openQualified(
      Address topic, String name, @Nullable Selector selector, Client client, Terms terms) {
    Subscription existing = find(new Name(true, null, name), client.user());
    if (existing == null) {
      var spec = new ConsumerSpec(topic, null, false, name, true, true);
      return open(
          spec, topic, selector, new Client(client.connectionId(), null, client.user()), terms);
    }
    if (!existing.definition().topic().equals(topic)) {
      throw BrokerErrors.inUse(existing.queue() + " has that name already. Use another.");
    }
    return existing.queue();
  }

  /** Returns the subscription of a name, if there is one, and fails if it is another user's. */
  private @Nullable Subscription find(Name name, User user) {
    Subscription found = named.get(name);
    if (found != null) {
      found.checkOwner(user);
    }
    return found;
  }

  /** Artemis does not record whether a subscription is shared, so a migrated one can be either. */
  private static void checkCanJoin(
      Subscription existing, Definition.Subscription wanted, boolean sharing) {
    String problem = null;
    if (existing.definition().shared() != wanted.shared()) {
      String kind = wanted.shared() ? "not shared" : "shared";
      problem = " exists already, and is " + kind + ". Unsubscribe first, or use another name.";
    } else if (isActive(existing) && !sharing) {
      problem = " is not shared, and has a consumer already.";
    } else if (isActive(existing) && !existing.definition().equals(wanted)) {
      problem = " has consumers, so its topic and selector cannot be changed.";
    }
    if (problem != null) {
      throw BrokerErrors.inUse(existing.queue() + problem);
    }
  }

  MessageQueue restore(long id, Definition.Subscription definition) {
    MessageQueue queue =
        factory.restore(id, label(definition), describe(definition, true), definition);
    String text = definition.selector();
    add(new Subscription(definition, true, 0, text == null ? null : Selector.compile(text), queue));
    return queue;
  }

  /** Returns the subscriptions among some queues whose ids are from a number on. */
  List<Subscription> createdSince(long firstId, Set<Long> queueIds) {
    return queueIds.stream()
        .filter(id -> id >= firstId)
        .map(byQueueId::get)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Ends a non-durable subscription once its last consumer has gone. */
  void consumerLeft(MessageQueue queue) {
    Subscription subscription = byQueueId.get(queue.id());
    if (subscription != null && !subscription.durable() && !isActive(subscription)) {
      delete(subscription);
    }
  }

  void unsubscribe(String name, Client client) {
    Subscription subscription = find(new Name(true, client.clientId(), name), client.user());
    if (subscription == null) {
      String owner =
          client.clientId() == null
              ? " without a client id"
              : " for client id " + Printable.quote(client.clientId());
      throw BrokerErrors.invalidDestination(
          "There is no durable subscription " + Printable.quote(name) + owner + ".");
    }
    if (isActive(subscription)) {
      throw BrokerErrors.inUse(subscription.queue() + " has a consumer. Close it first.");
    }
    delete(subscription);
    client.user().noteChange("unsubscribe", subscription.queue().toString());
  }

  @Nullable MessageQueue findDurable(@Nullable String clientId, String name) {
    Subscription found = named.get(new Name(true, clientId, name));
    return found == null ? null : found.queue();
  }

  /** Returns what a client would ask for to resume a subscription; null if it has no such one. */
  @Nullable ConsumerSpec describeDurable(String name, Client client) {
    Subscription found = find(new Name(true, client.clientId(), name), client.user());
    if (found == null) {
      return null;
    }
    Definition.Subscription terms = found.definition();
    boolean global = terms.clientId() == null;
    return new ConsumerSpec(
        terms.topic(), terms.selector(), terms.noLocal(), name, true, terms.shared(), global);
  }

  /** Returns null if the queue is not a subscription's. */
  Definition.@Nullable Subscription definitionOf(MessageQueue queue) {
    Subscription found = byQueueId.get(queue.id());
    return found == null ? null : found.definition();
  }

  boolean isNonDurable(MessageQueue queue) {
    Subscription found = byQueueId.get(queue.id());
    return found != null && !found.durable();
  }

  /** Deletes the durable subscriptions to a temporary topic that is going. */
  void deleteAllOn(Address topic) {
    routes.subscriptionsTo(topic).forEach(this::delete);
  }

  boolean hasConsumersOn(Address topic) {
    return routes.subscriptionsTo(topic).stream().anyMatch(Subscriptions::isActive);
  }

  private void add(Subscription subscription) {
    if (subscription.definition().name() != null) {
      named.put(Name.of(subscription), subscription);
    }
    byQueueId.put(subscription.queue().id(), subscription);
    routes.add(subscription);
  }

  void delete(MessageQueue queue) {
    Subscription subscription = byQueueId.get(queue.id());
    if (subscription != null) {
      delete(subscription);
    }
  }

  private void delete(Subscription subscription) {
    routes.remove(subscription);
    named.remove(Name.of(subscription));
    byQueueId.remove(subscription.queue().id());
    factory.delete(subscription.queue());
  }

  private static boolean isActive(Subscription subscription) {
    return subscription.queue().statistics().consumers() > 0;
  }

  private static QueueDescription describe(Definition.Subscription definition, boolean durable) {
    QueueInfo.Kind kind =
        durable ? QueueInfo.Kind.DURABLE_SUBSCRIPTION : QueueInfo.Kind.SUBSCRIPTION;
    return new QueueDescription(
        definition.topic().isTemporary() ? QueueInfo.Kind.TEMPORARY : kind,
        definition.topic().name(),
        requireNonNullElse(definition.name(), ""),
        requireNonNullElse(definition.clientId(), ""),
        requireNonNullElse(definition.selector(), ""));
  }

  private static String label(Definition.Subscription definition) {
    String topic = Printable.quote(definition.topic().name());
    String client =
        definition.clientId() == null ? "" : " of client " + Printable.quote(definition.clientId());
    return definition.name() == null
        ? "A subscription to " + topic
        : "Subscription " + Printable.quote(definition.name()) + client + " to " + topic;
  }
}
