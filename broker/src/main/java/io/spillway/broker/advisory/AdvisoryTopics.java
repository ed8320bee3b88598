package io.spillway.broker.advisory;

import io.spillway.message.Address;
import io.spillway.message.Advisory;

/** The topic of each kind of advisory, as ActiveMQ Classic names it. */
final class AdvisoryTopics {
  static final String EXPIRED = Advisory.TOPIC_PREFIX + "Expired.";
  static final String DEAD_LETTERS = Advisory.TOPIC_PREFIX + "MessageDLQd.";

  /** What comes before the name that an OpenWire client has given its temporary destination. */
  private static final String TEMPORARY =
      Address.temporary(Address.Kind.TEMPORARY_QUEUE, "").name();

  private AdvisoryTopics() {}

  static String of(Subject subject) {
    if (subject instanceof Subject.Endpoint endpoint) {
      return prefixOf(endpoint) + nameOf(endpoint.destination());
    }
    return Advisory.TOPIC_PREFIX
        + (subject instanceof Subject.Destination it ? kindOf(it.address()) : "Connection");
  }

  /** Returns the part of an endpoint's topic that comes before its destination's name. */
  static String prefixOf(Subject.Endpoint endpoint) {
    String role = endpoint instanceof Subject.Consumer ? "Consumer." : "Producer.";
    return Advisory.TOPIC_PREFIX + role + domainOf(endpoint.destination()) + ".";
  }

  static String of(Event.Failure failure) {
    Address source = failure.source();
    return (failure.expired() ? EXPIRED + domainOf(source) : DEAD_LETTERS + kindOf(source))
        + "."
        + nameOf(source);
  }

  private static String domainOf(Address address) {
    return address.isQueue() ? "Queue" : "Topic";
  }

  private static String kindOf(Address address) {
    return (address.isTemporary() ? "Temp" : "") + domainOf(address);
  }

  /** Classic's client makes the topic's name from the name by which it knows the destination. */
  private static String nameOf(Address address) {
    return address.isTemporary() && address.name().startsWith(TEMPORARY + "ID:")
        ? address.name().substring(TEMPORARY.length())
        : address.name();
  }
}
