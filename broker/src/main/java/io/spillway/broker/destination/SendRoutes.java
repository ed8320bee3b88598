package io.spillway.broker.destination;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.PropertyName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds every queue that a send reaches: through the members of its destination, the forwarding
 * rules, and each topic's subscriptions. Safe for several threads.
 */
public final class SendRoutes {
  private static final PropertyName USER_ID = PropertyName.of("JMSXUserID");

  /** Rules form no loop, but those that branch and join again multiply a message. */
  private static final int MAX_DESTINATIONS_PER_SEND = 1000;

  private final BrokerSettings settings;
  private final Destinations destinations;
  private final NameResolver names;
  private final Forwarding forwarding;

  /**
   * A message as one destination gets it.
   *
   * @param sentTo the member of the sender's destination that has led here
   * @param queues empty if the topic has no subscriber, or no forwarding rule has taken it
   */
  public record Route(
      Address sentTo, Address destination, EncodedMessage message, List<MessageQueue> queues) {}

  /** What a send must hold until its commit is submitted. */
  public interface Resources {
    /** As {@link QueueLease#add}. */
    boolean lease(List<MessageQueue> queues);

    /** Waits until there is heap for the copies that are about to be made. It is called once. */
    void reserveForCopies(long bytes);
  }

  /**
   * A destination that a send reaches.
   *
   * @param kept false if forwarding rules have left the message nowhere to go
   */
  private record Stop(Address sentTo, Member member, boolean kept) {}

  public SendRoutes(BrokerSettings settings, Destinations destinations, Forwarding forwarding) {
    this.settings = settings;
    this.destinations = destinations;
    this.names = destinations.names();
    this.forwarding = forwarding;
  }

  /** Returns the members of a destination, and fails unless a client may send to them all. */
  public List<Address> checkSend(Address address, Client sender) {
    return permittedMembers(names.withoutOptions(address), sender).stream()
        .map(Member::address)
        .toList();
  }

  private List<Member> permittedMembers(Address address, Client sender) {
    List<Member> members = names.membersOf(address);
    // All rights come first, so that a refusal does not tell which names exist.
    for (Member member : members) {
      destinations.require(Rights.Right.SEND, member.address(), sender);
    }
    for (Member member : members) {
      names.checkMayUse(member.address());
      refuseAdvisory(member.address());
    }
    return members;
  }

  private static void refuseAdvisory(Address address) {
    if (Advisory.isTopic(address)) {
      throw BrokerErrors.invalidDestination(
          Printable.quote(address.name())
              + " is an advisory topic, and only the broker sends there.");
    }
  }

  /**
   * As {@link #checkSend}, for a send that is to be routed later. It returns a name for just the
   * members that were checked, since what {@code a::b} stands for can change meanwhile.
   */
  public Address fixedFor(Address address, Client sender) {
    List<Address> members =
        permittedMembers(names.withoutOptions(address), sender).stream()
            .map(Member::identity)
            .toList();
    if (members.size() == 1) {
      return members.get(0);
    }
    String list =
        members.stream()
            .map(member -> member.kind().scheme() + member.name())
            .collect(Collectors.joining(","));
    if (!Address.isValidName(list)) {
      throw BrokerErrors.invalidDestination(
          "With a scheme before each member, a job's list would have over %s characters."
              .formatted(Address.MAX_NAME_LENGTH));
    }
    return Address.queue(list);
  }

  /** Returns the queues and topics that an address stands for. */
  public List<Address> membersOf(Address address) {
    return names.membersOf(names.withoutOptions(address)).stream().map(Member::address).toList();
  }

  /** Returns a member of an address that was temporary and has been deleted; null if none has. */
  public @Nullable Address deletedMemberOf(Address address) {
    return membersOf(address).stream()
        .filter(member -> member.isTemporary() && !destinations.hasTemporary(member))
        .findFirst()
        .orElse(null);
  }

  /** Tells whether an address, or one of its members, is a temporary destination. */
  public boolean reachesTemporary(Address address) {
    return membersOf(address).stream().anyMatch(Address::isTemporary);
  }

  /** Tells whether a send to an address could have to wait for room in a queue. */
  public boolean mayMeetLimit(Address given) {
    MessageQueue queue = unforwardedQueueAt(given);
    return queue != null
        ? queue.quota().hasLimit()
        : destinations.settings().limitsAnyDestination();
  }

  /** Returns the queue that exists at an address and keeps all that is sent there; else null. */
  public @Nullable MessageQueue unforwardedQueueAt(Address given) {
    Address address = names.withoutOptions(given);
    return address.isQueue() && !forwarding.appliesTo(address)
        ? destinations.find(address.name())
        : null;
  }

  /** Returns a client's message with what the broker adds about its sender. */
  public EncodedMessage asSentBy(User user, EncodedMessage message) {
    return settings.populateUserId() ? withUserId(message, user) : message;
  }

  /**
   * Returns the queue of the commonest send, after checking the sender's rights: one that exists
   * and is not forwarded, so that its name can stand for nothing else. Otherwise returns null.
   */
  public @Nullable MessageQueue unforwardedQueueFor(Address given, Client sender) {
    MessageQueue queue =
        given.kind() == Address.Kind.QUEUE ? destinations.find(given.name()) : null;
    if (queue == null || forwarding.appliesTo(given)) {
      return null;
    }
    destinations.require(Rights.Right.SEND, given, sender);
    return queue;
  }

  /** Returns at least one route for each member. */
  public List<Route> route(
      Address given, EncodedMessage message, Client sender, Resources resources) {
    MessageQueue queue = unforwardedQueueFor(given, sender);
    if (queue != null) {
      List<MessageQueue> queues = List.of(queue);
      if (resources.lease(queues)) {
        return List.of(new Route(given, given, message, queues));
      }
    }
    return resolve(names.withoutOptions(given), message, sender, resources);
  }

  private List<Route> resolve(
      Address address, EncodedMessage message, Client sender, Resources resources) {
    List<Member> members = permittedMembers(address, sender);
    Member first = members.get(0);
    if (members.size() == 1 && first.address().equals(address) && !forwarding.appliesTo(address)) {
      return List.of(
          new Route(address, address, message, queuesOf(first, message, sender, resources)));
    }
    List<Stop> stops = new ArrayList<>();
    for (Member member : members) {
      if (sender.isMigration() && forwarding.appliesTo(member.address())) {
        destinations.require(Rights.Right.MANAGE, member.address(), sender);
        stops.add(new Stop(member.identity(), member, true));
      } else {
        addStops(member, message, stops);
      }
    }
    Predicate<Stop> needsCopy = stop -> stop.kept() && !stop.member().address().equals(address);
    resources.reserveForCopies(stops.stream().filter(needsCopy).count() * message.size());
    List<Route> routes = new ArrayList<>(stops.size());
    for (Stop stop : stops) {
      Address reached = stop.member().address();
      // Each destination gets a copy that names it, as in ActiveMQ.
      EncodedMessage own =
          needsCopy.test(stop)
              ? copyOf(message, Set.of(), Map.of()).destination(reached).build()
              : message;
      List<MessageQueue> queues =
          stop.kept() ? queuesOf(stop.member(), own, sender, resources) : List.of();
      routes.add(new Route(stop.sentTo(), reached, own, queues));
    }
    return routes;
  }

  /** Follows the forwarding rules from one member. They do not apply to a single subscription. */
  private void addStops(Member member, EncodedMessage message, List<Stop> stops) {
    Address sentTo = member.identity();
    if (member.subscription() != null) {
      stops.add(new Stop(sentTo, member, true));
      return;
    }
    int before = stops.size();
    int forwarded = 0;
    Queue<Address> pending = new ArrayDeque<>(List.of(sentTo));
    for (Address address = pending.poll(); address != null; address = pending.poll()) {
      Forwarding.Decision decision = forwarding.decide(address, message);
      if (decision.stays()) {
        stops.add(new Stop(sentTo, new Member(address, null), true));
      }
      forwarded += decision.targets().size();
      checkTargets(sentTo, decision.targets(), before + forwarded);
      pending.addAll(decision.targets());
    }
    if (stops.size() == before) {
      stops.add(new Stop(sentTo, member, false));
    }
  }

  private static void checkTargets(Address sentTo, List<Address> targets, int reached) {
    targets.forEach(SendRoutes::refuseAdvisory);
    if (reached > MAX_DESTINATIONS_PER_SEND) {
      throw BrokerErrors.noRoom(
          "A message for %s would be forwarded to over %s destinations. Simplify the forwarding rules."
              .formatted(Printable.quote(sentTo.name()), MAX_DESTINATIONS_PER_SEND));
    }
    if (!targets.stream().map(Address::name).allMatch(Address::isValidName)) {
      throw BrokerErrors.invalidDestination(
          "A message for %s would be forwarded to a name of over %s characters."
              .formatted(Printable.quote(sentTo.name()), Address.MAX_NAME_LENGTH));
    }
  }

  private List<MessageQueue> queuesOf(
      Member member, EncodedMessage message, Client sender, Resources resources) {
    List<MessageQueue> queues;
    do {
      queues = destinations.queuesOf(member, message, sender);
    } while (!resources.lease(queues));
    return queues;
  }

  /** Whatever the sender has put in the property goes, even if the sender is anonymous. */
  private static EncodedMessage withUserId(EncodedMessage message, User user) {
    String name = user.name();
    if (name == null && !message.hasProperty(USER_ID)) {
      return message;
    }
    Map<String, Object> added = name == null ? Map.of() : Map.of(USER_ID.name(), name);
    return copyOf(message, Set.of(USER_ID.name()), added).build();
  }

  /** As {@link EncodedMessage#amend}, but the copy keeps its duplicate id. */
  private static MessageBuilder copyOf(
      EncodedMessage message, Set<String> dropped, Map<String, Object> added) {
    Map<String, Object> properties = new HashMap<>(added);
    Object duplicateId = message.property(PropertyName.DUPLICATE_ID);
    if (duplicateId != null) {
      properties.put(PropertyName.DUPLICATE_ID.name(), duplicateId);
    }
    return message.amend(dropped, properties);
  }
}
