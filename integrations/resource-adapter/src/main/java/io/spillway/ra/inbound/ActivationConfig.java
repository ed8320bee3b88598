package io.spillway.ra.inbound;

import static java.util.Objects.requireNonNullElse;

import io.spillway.ra.connect.PropertyText;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a bean consumes, from its checked activation properties.
 *
 * @param property the property that named the destination, for errors
 * @param subscription null for a queue
 */
record ActivationConfig(
    String property,
    String name,
    @Nullable String selector,
    @Nullable String subscription,
    boolean durable,
    int maxSessions) {
  private static final int DEFAULT_MAX_SESSIONS = 10;
  private static final int MAX_SESSIONS = 1000;
  private static final int MAX_NAME_LENGTH = 4096;

  /** Checks all that can be checked without JNDI or a broker. */
  static void check(SpillwayActivationSpec spec) throws InvalidPropertyException {
    if (spec.getDestinationLookup() == null && spec.getDestination() == null) {
      throw PropertyText.invalid(
          "destinationLookup",
          "is not set. Give it the JNDI name of a queue or topic, or give 'destination' the name that"
              + " the broker knows.");
    }
    // Both modes acknowledge automatically, and the provider has nothing to gain from duplicates.
    choice("acknowledgeMode", spec.getAcknowledgeMode(), "Auto-acknowledge", "Dups-ok-acknowledge");
    isJndiName(spec);
    isTopic(spec);
    maxSessions(spec);
    refuseUnsupported(spec);
    String subscription = spec.getSubscriptionName();
    if (subscription != null && subscription.length() > MAX_NAME_LENGTH) {
      // The broker would refuse it in the same way as a bad destination.
      throw PropertyText.invalid(
          "subscriptionName", "has more than " + MAX_NAME_LENGTH + " characters.");
    }
    if (isDurable(spec) && subscription == null) {
      throw PropertyText.invalid(
          "subscriptionName", "is not set, and a durable subscription needs it.");
    }
  }

  private static void refuseUnsupported(SpillwayActivationSpec spec)
      throws InvalidPropertyException {
    if (spec.getJndiParams() != null) {
      throw PropertyText.invalid(
          "jndiParams", "cannot be honoured. Bind the name in the server's own JNDI.");
    }
    if (spec.getTransactionTimeout() != null && !spec.getTransactionTimeout().equals("0")) {
      throw PropertyText.invalid(
          "transactionTimeout", "cannot be honoured. Set the bean's timeout in the server.");
    }
    if (!mayShare(spec) && isDurable(spec) && spec.getClientId() == null) {
      throw PropertyText.invalid(
          "shareSubscriptions",
          "is false, but any bean with this subscriptionName would share it. Give the bean a"
              + " 'clientId', which only one can hold.");
    }
  }

  /** Takes a spec that has passed {@link #check}, and looks its destination up if need be. */
  static ActivationConfig of(SpillwayActivationSpec spec) throws InvalidPropertyException {
    String lookup = spec.getDestinationLookup();
    String property = lookup == null ? "destination" : "destinationLookup";
    String name = requireNonNullElse(lookup, spec.getDestination());
    boolean topic = isTopic(spec);
    if (lookup != null || isJndiName(spec)) {
      Lookups.Found found = Lookups.destination(property, name);
      if (spec.getDestinationType() != null && found.topic() != topic) {
        throw PropertyText.invalid(
            "destinationType",
            "is %s, but '%s' is a %s."
                .formatted(spec.getDestinationType(), name, found.topic() ? "topic" : "queue"));
      }
      name = found.name();
      topic = found.topic();
    } else {
      name = requireNonNullElse(topic ? spec.getTopicPrefix() : spec.getQueuePrefix(), "") + name;
    }
    if (!topic && isDurable(spec)) {
      throw PropertyText.invalid(
          "subscriptionDurability",
          "is Durable, but '%s' is a queue. For a topic, set destinationType to jakarta.jms.Topic."
              .formatted(name));
    }
    String subscription = topic ? subscription(spec) : null;
    String selector = spec.getMessageSelector();
    return new ActivationConfig(
        property, name, selector, subscription, isDurable(spec), maxSessions(spec));
  }

  /** Starts one session's consumer. On a topic the sessions share one subscription. */
  void consume(Connection connection, Session session, ServerSessionPool pool) throws JMSException {
    if (subscription == null) {
      connection.createConnectionConsumer(session.createQueue(name), selector, pool, 1);
    } else if (durable) {
      connection.createSharedDurableConnectionConsumer(
          session.createTopic(name), subscription, selector, pool, 1);
    } else {
      connection.createSharedConnectionConsumer(
          session.createTopic(name), subscription, selector, pool, 1);
    }
  }

  private static String subscription(SpillwayActivationSpec spec) throws InvalidPropertyException {
    String given = spec.getSubscriptionName();
    return given != null && (isDurable(spec) || mayShare(spec))
        ? given
        : "bean-" + UUID.randomUUID();
  }

  private static boolean mayShare(SpillwayActivationSpec spec) throws InvalidPropertyException {
    return !choice("shareSubscriptions", spec.getShareSubscriptions(), "true", "false");
  }

  private static boolean isJndiName(SpillwayActivationSpec spec) throws InvalidPropertyException {
    String destination = spec.getDestination();
    return choice("useJndi", spec.getUseJndi(), "false", "true")
        || (destination != null && destination.startsWith("java:"));
  }

  private static boolean isDurable(SpillwayActivationSpec spec) throws InvalidPropertyException {
    return choice(
        "subscriptionDurability", spec.getSubscriptionDurability(), "NonDurable", "Durable");
  }

  private static boolean isTopic(SpillwayActivationSpec spec) throws InvalidPropertyException {
    // Descriptors from before the move to the jakarta packages still have the old name.
    String type = spec.getDestinationType();
    String current = type == null ? null : type.replaceFirst("^javax\\.", "jakarta.");
    return choice("destinationType", current, Queue.class.getName(), Topic.class.getName());
  }

  /** Returns whether a value is the second of two words, whatever its case. */
  static boolean choice(String property, @Nullable String value, String usual, String other)
      throws InvalidPropertyException {
    if (value == null || value.equalsIgnoreCase(usual)) {
      return false;
    }
    if (value.equalsIgnoreCase(other)) {
      return true;
    }
    throw PropertyText.invalid(
        property, "cannot be '%s': expected %s or %s.".formatted(value, usual, other));
  }

  private static int maxSessions(SpillwayActivationSpec spec) throws InvalidPropertyException {
    String value = spec.getMaxSessions();
    if (value == null) {
      return DEFAULT_MAX_SESSIONS;
    }
    int maxSessions = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : 0;
    if (maxSessions < 1 || maxSessions > MAX_SESSIONS) {
      throw PropertyText.invalid(
          "maxSessions",
          "cannot be '%s': expected a whole number from 1 to %d.".formatted(value, MAX_SESSIONS));
    }
    return maxSessions;
  }

  @Override
  public String toString() {
    return (subscription == null ? "queue '" : "topic '") + name + "'";
  }
}
