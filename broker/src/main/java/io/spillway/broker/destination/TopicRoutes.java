package io.spillway.broker.destination;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.DestinationPattern;
import io.spillway.link.MigrationClient;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a topic's subscriptions. Reading takes no lock; one thread at a time changes them. */
final class TopicRoutes {
  private record Wildcard(DestinationPattern pattern, Subscription subscription) {}

  private final Map<Address, List<Subscription>> byTopic = new ConcurrentHashMap<>();
  private final List<Wildcard> wildcards = new CopyOnWriteArrayList<>();

  void add(Subscription subscription) {
    Address topic = subscription.definition().topic();
    if (!topic.isTemporary() && DestinationPattern.isWildcard(topic.name())) {
      wildcards.add(new Wildcard(DestinationPattern.of(topic.name()), subscription));
    } else {
      byTopic.computeIfAbsent(topic, key -> new CopyOnWriteArrayList<>()).add(subscription);
    }
  }

  void remove(Subscription subscription) {
    long id = subscription.queue().id();
    wildcards.removeIf(each -> each.subscription().queue().id() == id);
    byTopic.computeIfPresent(
        subscription.definition().topic(),
        (topic, subscriptions) -> {
          subscriptions.removeIf(each -> each.queue().id() == id);
          return subscriptions.isEmpty() ? null : subscriptions;
        });
  }

  /** Leaves out wildcards. Subscriptions may be removed while the list is being iterated. */
  List<Subscription> subscriptionsTo(Address topic) {
    return byTopic.getOrDefault(topic, List.of());
  }

  /** Tells whether a subscription names just this topic or pattern. */
  boolean contains(Address topic) {
    return !subscriptionsNaming(topic).isEmpty();
  }

  /** Returns a topic's shared durable subscription that has a name and no client id, or null. */
  @Nullable Subscription findShared(Address topic, String name) {
    for (Subscription subscription : subscriptionsNaming(topic)) {
      Definition.Subscription it = subscription.definition();
      if (subscription.durable() && it.clientId() == null && name.equals(it.name())) {
        return subscription;
      }
    }
    return null;
  }

  /**
   * Returns the queue of one subscription that a topic feeds, by {@link MigrationClient#nameOf};
   * null if there is none.
   */
  @Nullable MessageQueue findById(Address topic, String id) {
    Stream<Subscription> byPattern =
        wildcards.stream()
            .filter(it -> it.pattern().covers(topic.name()))
            .map(Wildcard::subscription);
    return Stream.concat(subscriptionsTo(topic).stream(), byPattern)
        .map(Subscription::queue)
        .filter(queue -> id.equals(MigrationClient.nameOf(queue.id())))
        .findFirst()
        .orElse(null);
  }

  private List<Subscription> subscriptionsNaming(Address topic) {
    return DestinationPattern.isWildcard(topic.name())
        ? wildcards.stream()
            .map(Wildcard::subscription)
            .filter(each -> each.definition().topic().equals(topic))
            .toList()
        : subscriptionsTo(topic);
  }

  /** Returns the subscriptions to a named topic, by its name or by a wildcard. */
  Stream<Subscription> reachedFrom(Address topic) {
    return Stream.concat(
        subscriptionsTo(topic).stream(),
        wildcards.stream()
            .filter(each -> each.pattern().matches(topic.name()))
            .map(Wildcard::subscription)
            .filter(each -> !each.leavesOut(topic.name())));
  }

  List<MessageQueue> route(Address topic, EncodedMessage message, Client sender) {
    List<MessageQueue> queues = new ArrayList<>();
    for (Subscription subscription : subscriptionsTo(topic)) {
      if (subscription.wants(message, sender)) {
        queues.add(subscription.queue());
      }
    }
    if (!topic.isTemporary()) {
      for (Wildcard wildcard : wildcards) {
        if (wildcard.pattern().matches(topic.name())
            && !wildcard.subscription().leavesOut(topic.name())
            && wildcard.subscription().wants(message, sender)) {
          queues.add(wildcard.subscription().queue());
        }
      }
    }
    return queues;
  }
}
