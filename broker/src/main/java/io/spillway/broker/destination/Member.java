package io.spillway.broker.destination;

import io.spillway.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * One destination that a client's name stands for.
 *
 * @param subscription if the name was {@code topic::name}, the one subscription of that topic
 */
record Member(Address address, @Nullable String subscription) {
  static final String SEPARATOR = "::";

  /** Tells whether a consumer of it gets a subscription, and not a queue that others share. */
  boolean isTopic() {
    return !address.isQueue() && subscription == null;
  }

  /** Returns an address that tells it from every other member. */
  Address identity() {
    return subscription == null
        ? address
        : Address.topic(address.name() + SEPARATOR + subscription);
  }
}
