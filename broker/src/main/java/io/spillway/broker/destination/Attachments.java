package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.BrokerSettings;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.selector.Selector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds consumers to the queues and subscriptions that they ask for, and takes them off again. */
public final class Attachments {
  private final Destinations destinations;
  private final Storage storage;
  private final NamedQueues queues;
  private final Subscriptions subscriptions;
  private final NameResolver names;
  private final WildcardConsumers wildcards;
  private final Backfills backfills;
  private final DestinationObserver observer;

  /** Whose each open consumer is. Guarded by {@link Destinations}. */
  private final IdentityHashMap<Attachment, Client> owners = new IdentityHashMap<>();

  /** Keeps a consumer from joining a subscription that is still being given retained messages. */
  private final Object joining = new Object();

  /**
   * A consumer that is to be opened.
   *
   * @param heap is charged for each queue of a list or a wildcard
   */
  public record Request(
      ConsumerSpec spec,
      @Nullable Selector selector,
      Client client,
      long sessionId,
      HeapAccount heap,
      PrefetchGauge prefetch,
      Runnable onReady) {}

  Attachments(
      Destinations destinations,
      Storage storage,
      BrokerSettings settings,
      NamedQueues queues,
      Subscriptions subscriptions,
      DestinationObserver observer) {
    this.destinations = destinations;
    this.storage = storage;
    this.queues = queues;
    this.subscriptions = subscriptions;
    this.observer = observer;
    this.names = destinations.names();
    this.wildcards = new WildcardConsumers(destinations, queues);
    this.backfills = new Backfills(destinations, storage, settings, subscriptions);
    queues.setObserver(wildcards);
  }

  public Attachment attach(Request request) {
    List<Member> members = names.membersOf(names.withoutOptions(request.spec().source()));
    check(members, request);
    Attachment attachment;
    if (destinations.retained().isEnabled() && mayBeShared(members, request.spec())) {
      synchronized (joining) {
        attachment = attach(members, request);
      }
    } else {
      attachment = attach(members, request);
    }
    if (request.spec().durable() || members.stream().anyMatch(this::isDurableSubscription)) {
      try {
        storage.log().sync(); // The subscription must be durable before its consumer is told of it.
      } catch (RuntimeException e) {
        detach(attachment);
        throw e;
      }
    }
    return attachment;
  }

  private static boolean mayBeShared(List<Member> members, ConsumerSpec spec) {
    return spec.shared() || members.stream().anyMatch(member -> member.subscription() != null);
  }

  private Attachment attach(List<Member> members, Request request) {
    return backfills.isDue(members, request.spec())
        ? backfills.open(request.spec(), () -> attach(members, request, true), this::detach)
        : attach(members, request, false);
  }

  private Attachment attach(List<Member> members, Request request, boolean backfilled) {
    synchronized (destinations) {
      // Again, since a temporary destination or a right may have gone meanwhile.
      requireRights(members, request.client());
      Attachment attachment =
          members.size() == 1 && !names.isQueuePattern(members.get(0))
              ? attachToOne(members.get(0), request, backfilled)
              : attachToAll(members, request, backfilled);
      owners.put(attachment, request.client());
      observer.consumerOpened(attachment, members.stream().map(Member::address).toList(), request);
      return attachment;
    }
  }

  private boolean isDurableSubscription(Member member) {
    return member.subscription() != null
        || (member.address().isQueue() && queues.isFedByTopic(member.address().name()));
  }

  private void requireRights(List<Member> members, Client client) {
    for (Member member : members) {
      destinations.requireOwnIfTemporary(member.address(), client);
      destinations.require(Rights.Right.CONSUME, member.address(), client);
    }
  }

  /** Returns, by connection id, a queue that an open consumer's user may no longer read. */
  public Map<Long, String> findForbidden() {
    Map<Long, String> forbidden = new HashMap<>();
    synchronized (destinations) {
      owners.forEach(
          (attachment, client) ->
              attachment.queueIds().stream()
                  .map(destinations.registry()::find)
                  .filter(queue -> queue != null && !mayRead(client.user(), queue))
                  .findAny()
                  .ifPresent(queue -> forbidden.put(client.connectionId(), queue.toString())));
    }
    return forbidden;
  }

  private boolean mayRead(User user, MessageQueue queue) {
    QueueDescription description = requireNonNull(queue.description());
    return switch (description.kind()) {
      case TEMPORARY -> true; // Only its own connection reads it, and needs no right for that.
      case QUEUE -> user.mayConsume(description.name());
      case SUBSCRIPTION, DURABLE_SUBSCRIPTION -> {
        Definition.Subscription definition = subscriptions.definitionOf(queue);
        String owner = definition == null ? null : definition.owner();
        yield user.rights().allow(Rights.Right.CONSUME, description.name())
            && (Subscription.NO_OWNER.equals(owner) || user.mayUse(owner, description.name()));
      }
    };
  }

  void reload() {
    wildcards.reload();
  }

  /** All rights come first, so that a refusal does not tell which names exist. */
  private void check(List<Member> members, Request request) {
    requireRights(members, request.client());
    ConsumerSpec spec = request.spec();
    String name = Printable.quote(spec.source().name());
    if (members.size() > 1 && spec.subscriptionName() != null) {
      throw BrokerErrors.invalidDestination(
          "%s is a composite destination, and a durable or shared subscription has one topic. Subscribe to each member, or to a wildcard."
              .formatted(name));
    }
    for (Member member : members) {
      if (!member.isTopic()
          && (spec.subscriptionName() != null || (spec.noLocal() && !spec.source().isQueue()))) {
        throw BrokerErrors.invalidDestination(
            "%s stands for a queue, and a topic is needed for a subscription's name or noLocal."
                .formatted(name));
      }
      if (Advisory.isTopic(member.address())
          && (spec.subscriptionName() != null || member.subscription() != null)) {
        throw BrokerErrors.invalidDestination(
            name + " is an advisory topic, and cannot have a durable or shared subscription.");
      }
      // A pattern makes no destination, and gets messages only from those that may be used.
      if (!isTopicPattern(member) && !names.isQueuePattern(member)) {
        names.checkMayUse(member.address());
      }
    }
  }

  private static boolean isTopicPattern(Member member) {
    return member.address().kind() == Address.Kind.TOPIC
        && DestinationPattern.isWildcard(member.address().name());
  }

  private Attachment attachToOne(Member member, Request request, boolean backfilled) {
    MessageQueue queue = open(member, request, new Subscriptions.Terms(List.of(), backfilled));
    QueueConsumer consumer = newConsumer(request, queue, request.onReady());
    queue.addConsumer(consumer);
    return new QueueAttachment(queue, consumer);
  }

  private Attachment attachToAll(List<Member> members, Request request, boolean backfilled) {
    var attachment = new CompositeAttachment(request.heap(), request.prefetch(), request.onReady());
    List<DestinationPattern> queuePatterns = new ArrayList<>();
    List<DestinationPattern> ordinaryTopics = new ArrayList<>();
    List<DestinationPattern> advisoryTopics = new ArrayList<>(); // No other wildcard covers them.
    // A topic that is named in full keeps its own settings, so it comes before any wildcard.
    Comparator<Member> namesFirst = Comparator.comparing(Attachments::isTopicPattern);
    try {
      for (Member member : members.stream().sorted(namesFirst).toList()) {
        if (names.isQueuePattern(member)) {
          queuePatterns.add(DestinationPattern.of(member.address().name()));
          continue;
        }
        List<DestinationPattern> topics =
            Advisory.isTopic(member.address()) ? advisoryTopics : ordinaryTopics;
        List<DestinationPattern> taken = isTopicPattern(member) ? List.copyOf(topics) : List.of();
        add(attachment, open(member, request, new Subscriptions.Terms(taken, backfilled)), request);
        if (member.isTopic()) {
          topics.add(DestinationPattern.of(member.address().name()));
        }
      }
      if (!queuePatterns.isEmpty()) {
        wildcards.add(
            attachment,
            new WildcardConsumers.Request(
                queuePatterns,
                request.client().user(),
                (queue, wake) -> newConsumer(request, queue, wake)));
      }
      return attachment;
    } catch (RuntimeException e) {
      detach(attachment);
      throw e;
    }
  }

  private void add(CompositeAttachment attachment, MessageQueue queue, Request request) {
    try {
      attachment.add(queue, wake -> newConsumer(request, queue, wake));
    } catch (RuntimeException e) {
      subscriptions.consumerLeft(queue);
      throw e;
    }
  }

  private static QueueConsumer newConsumer(Request request, MessageQueue queue, Runnable onReady) {
    Address source = request.spec().source();
    QueueName options = QueueName.parse(source.name());
    boolean exclusive = queue.settings().exclusive() || (source.isQueue() && options.exclusive());
    // A subscription's own selector has done its work by the time a message is in its queue.
    Selector selector = request.selector();
    boolean selected =
        selector != null && selector.text().equals(requireNonNull(queue.description()).selector());
    return new QueueConsumer(
            request.sessionId(), selected ? null : selector, exclusive, options.priority(), onReady)
        .showing(request.prefetch());
  }

  /** Returns a member's queue, which it creates if need be. */
  private MessageQueue open(Member member, Request request, Subscriptions.Terms terms) {
    Address source = member.address();
    if (source.isQueue()) {
      MessageQueue queue = destinations.queueAt(source);
      if (queue.isDurable() && queues.isFedByTopic(source.name())) {
        // It must outlast its declaration, now that it is used.
        queue.defineIn(StorageTier.JOURNAL);
      }
      return queue;
    }
    return member.subscription() != null
        ? subscriptions.openQualified(
            source, member.subscription(), request.selector(), request.client(), terms)
        : subscriptions.open(request.spec(), source, request.selector(), request.client(), terms);
  }

  public void detach(Attachment attachment) {
    synchronized (destinations) {
      owners.remove(attachment);
      observer.consumerClosed(attachment);
      if (attachment instanceof QueueAttachment one) {
        one.queue().removeConsumer(one.consumer());
        left(one.queue());
      } else if (attachment instanceof CompositeAttachment many) {
        wildcards.remove(many);
        List<MessageQueue> named = new ArrayList<>();
        for (MessageQueue queue : many.queues()) {
          if (!requireNonNull(many.remove(queue)).isByWildcard()) {
            named.add(queue);
          }
        }
        named.forEach(this::left);
      }
    }
  }

  private void left(MessageQueue queue) {
    destinations.idle().touch(queue);
    subscriptions.consumerLeft(queue);
  }
}
