package io.spillway.client;

import io.spillway.client.destination.Destinations;
import io.spillway.client.message.Messages;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** Checks what an application asks to consume, and describes it for the broker. */
final class ConsumerSpecs {
  private ConsumerSpecs() {}

  static ConsumerSpec plain(
      @Nullable Destination source, @Nullable String selector, boolean noLocal)
      throws JMSException {
    Address address = Destinations.sourceOf(source);
    return ConsumerSpec.of(address, selectorOrNull(selector), noLocal);
  }

  /**
   * Returns what to ask of the broker. A queue does not record who sent a message, so there noLocal
   * becomes a selector.
   */
  static ConsumerSpec forBroker(ConsumerSpec spec, Messages messages) {
    if (!spec.noLocal() || !spec.source().isQueue()) {
      return spec;
    }
    String others = messages.selectorForOthers();
    String selector =
        spec.selector() == null ? others : "(" + spec.selector() + ") AND (" + others + ")";
    return ConsumerSpec.of(spec.source(), selector, false);
  }

  static ConsumerSpec durable(
      @Nullable Topic topic,
      @Nullable String name,
      @Nullable String selector,
      boolean noLocal,
      @Nullable String clientId)
      throws JMSException {
    Address address = topicAddress(topic);
    if (clientId == null) {
      throw new IllegalStateException(
          "The unshared durable subscription '"
              + name
              + "' needs a client id. Set one on the factory or connection, or share it.");
    }
    return new ConsumerSpec(
        address, selectorOrNull(selector), noLocal, subscriptionName(name), true, false);
  }

  static ConsumerSpec shared(
      @Nullable Topic topic, @Nullable String name, @Nullable String selector, boolean durable)
      throws JMSException {
    return new ConsumerSpec(
        topicAddress(topic),
        selectorOrNull(selector),
        false,
        subscriptionName(name),
        durable,
        true);
  }

  static @Nullable String selectorOrNull(@Nullable String selector) {
    return selector == null || selector.isBlank() ? null : selector;
  }

  static String subscriptionName(@Nullable String name) throws InvalidDestinationException {
    if (name == null || !Address.isValidName(name)) {
      throw new InvalidDestinationException(
          "A subscription needs a name of 1 to " + Address.MAX_NAME_LENGTH + " characters.");
    }
    return name;
  }

  private static Address topicAddress(@Nullable Topic topic) throws InvalidDestinationException {
    Address address = Destinations.sourceOf(topic);
    if (address.isQueue()) {
      throw new InvalidDestinationException(
          "'" + address.name() + "' is a queue, and only a topic can be subscribed to.");
    }
    return address;
  }
}
