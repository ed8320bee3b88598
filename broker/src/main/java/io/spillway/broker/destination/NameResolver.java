package io.spillway.broker.destination;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.BrokerSettings;
import io.spillway.config.CompositeDestination;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Forward;
import io.spillway.config.Printable;
import io.spillway.config.QueueSettings;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Works out what a client's name for a destination stands for, and whether that may be used. A name
 * may be a list, have a scheme, or be Artemis's {@code address::queue}. If a destination has that
 * very name, it is meant instead. Safe for several threads, and takes no lock.
 */
final class NameResolver {
  private final NamedQueues queues;
  private final TopicRoutes routes;

  /** The destinations that the settings name in full, and that autoCreate so does not refuse. */
  private volatile Set<Address> declared;

  private volatile BrokerSettings settings;

  NameResolver(BrokerSettings settings, NamedQueues queues, TopicRoutes routes) {
    this.settings = settings;
    this.queues = queues;
    this.routes = routes;
    this.declared = declaredIn(settings);
  }

  void reload(BrokerSettings next) {
    declared = declaredIn(next);
    settings = next;
  }

  private static Set<Address> declaredIn(BrokerSettings settings) {
    Set<Address> declared = new HashSet<>();
    settings.topics().forEach(name -> declared.add(Address.topic(name)));
    for (Forward rule : settings.forwards()) {
      rule.from().stream()
          .filter(source -> !DestinationPattern.isWildcard(source.pattern().toString()))
          .forEach(source -> declared.add(new Address(source.kind(), source.pattern().toString())));
      rule.to().stream()
          .filter(target -> target.name().isFixed())
          .forEach(target -> declared.add(new Address(target.kind(), target.name().text())));
    }
    return declared;
  }

  /** Tells whether a name can stand only for itself. */
  static boolean isPlain(String name) {
    return !CompositeDestination.isComposite(name)
        && (name.indexOf(':') < 0
            || (Address.Kind.ofScheme(name) == null && separatorIn(name) < 0));
  }

  /** Returns where the {@code ::} between two names is, or -1. */
  private static int separatorIn(String name) {
    int at = name.indexOf(Member.SEPARATOR);
    return at > 0 && at + Member.SEPARATOR.length() < name.length() ? at : -1;
  }

  /** Returns an address less its options. It fails if they expect settings that it lacks. */
  Address withoutOptions(Address address) {
    if (address.isTemporary() || address.name().indexOf('?') < 0 || exists(address)) {
      return address;
    }
    var plain = new Address(address.kind(), Destinations.plainName(address.name()));
    String lastValueKey = QueueName.parse(address.name()).lastValueKey();
    if (lastValueKey != null) {
      membersOf(plain).forEach(member -> checkLastValueKey(member.address(), lastValueKey));
    }
    return plain;
  }

  /** A queue's settings are the broker's to give, so a client can only say what it relies on. */
  private void checkLastValueKey(Address address, String expected) {
    MessageQueue queue = address.isQueue() ? queues.find(address.name()) : null;
    QueueSettings given =
        queue != null ? queue.settings() : settings.forDestination(address.name());
    String actual = Objects.requireNonNullElse(given.lastValueKey(), "none");
    if (!actual.equals(expected)) {
      throw BrokerErrors.invalidDestination(
          "Option 'last-value' or 'last-value-key' cannot be honoured, since %s has lastValueKey=%s. Give the broker the setting %s."
              .formatted(
                  Printable.quote(address.name()),
                  actual,
                  Printable.quote("destination." + address.name() + ".lastValueKey=" + expected)));
    }
  }

  /** Returns the distinct destinations that an address with no options stands for. */
  List<Member> membersOf(Address address) {
    try {
      if (!isList(address)) {
        return List.of(resolve(address));
      }
      return CompositeDestination.members(address).stream().map(this::resolve).distinct().toList();
    } catch (IllegalArgumentException e) {
      throw BrokerErrors.invalidDestination(
          "Cannot use the destination " + Printable.quote(address.name()) + ". " + e.getMessage());
    }
  }

  /** Returns what a browser of an address is to read. */
  Member browsedAt(Address given) {
    Address address = withoutOptions(given);
    List<Member> members = membersOf(address);
    if (members.size() > 1 || isQueuePattern(members.get(0))) {
      throw BrokerErrors.invalidDestination(
          "%s is a composite destination or a wildcard, and a browser reads one queue. Browse each by itself."
              .formatted(Printable.quote(address.name())));
    }
    return members.get(0);
  }

  /** Tells whether, to a consumer, a member stands for every queue that matches it. */
  boolean isQueuePattern(Member member) {
    Address address = member.address();
    return address.kind() == Address.Kind.QUEUE
        && queues.isPattern(address.name())
        && !exists(address);
  }

  private boolean isList(Address address) {
    return CompositeDestination.isComposite(address.name()) && !exists(address);
  }

  private Member resolve(Address given) {
    Address address = given;
    while (!address.isTemporary() && !isPlain(address.name()) && !exists(address)) {
      if (Address.Kind.ofScheme(address.name()) != null) {
        address = CompositeDestination.withoutScheme(address);
        continue;
      }
      int separator = separatorIn(address.name());
      if (separator < 0) {
        throw new IllegalArgumentException("A list cannot be part of another name.");
      }
      Address topic = Address.topic(address.name().substring(0, separator));
      String queue = address.name().substring(separator + Member.SEPARATOR.length());
      // Artemis has one kind of queue, so either JMS type finds a subscription or a topic's queue.
      boolean isSubscription =
          routes.findShared(topic, queue) != null
              || (!address.isQueue() && !topic.equals(settings.virtualTopics().topicOf(queue)));
      if (isSubscription) {
        return new Member(topic, queue);
      }
      address = Address.named(queue, true);
    }
    return new Member(address, null);
  }

  private boolean exists(Address address) {
    if (address.kind() == Address.Kind.QUEUE && queues.find(address.name()) != null) {
      return true;
    }
    return declared.contains(address) || (!address.isQueue() && routes.contains(address));
  }

  /** Tells whether a named queue or a topic exists, or may come to by being used. */
  boolean mayUse(Address address) {
    return settings.autoCreate(address.name())
        ? isPlain(address.name()) || exists(address)
        : exists(address) || (address.isQueue() && isFailureQueue(address.name()));
  }

  /** Its consumer may well start before the first message fails. */
  private boolean isFailureQueue(String name) {
    for (var kind : List.of(settings.deadLetterQueues(), settings.expiryQueues())) {
      String source = kind.sourceOf(name);
      if (kind.isShared(name)
          || (source != null && (exists(Address.queue(source)) || exists(Address.topic(source))))) {
        return true;
      }
    }
    return false;
  }

  /** Fails unless {@link #mayUse}. A temporary destination is checked elsewhere. */
  void checkMayUse(Address address) {
    if (address.isTemporary()
        || Advisory.isTopic(address)
        || (address.isQueue() && queues.find(address.name()) != null)
        || mayUse(address)) {
      return;
    }
    String kind = address.isQueue() ? "queue" : "topic";
    String remedy =
        isPlain(address.name())
            ? "none is created (autoCreate=false). Check the name, or add it to the broker's '%ss'."
                .formatted(kind)
            : "a new one's name cannot be a list, have a scheme, or hold '::'.";
    throw BrokerErrors.invalidDestination(
        "There is no %s %s, and %s".formatted(kind, Printable.quote(address.name()), remedy));
  }
}
