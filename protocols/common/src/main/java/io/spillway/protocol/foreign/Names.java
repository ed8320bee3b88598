package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.message.Address;

/** Checks the names that a client gives, since the broker stores a name as it comes. */
public final class Names {
  private Names() {}

  /** Returns a destination, or throws if its name is empty or too long. */
  public static Address checked(Address destination) {
    check("destination", destination.name());
    return destination;
  }

  /** Returns a subscription's name, or throws if it is empty or too long. */
  public static String checkedSubscription(String name) {
    check("subscription", name);
    return name;
  }

  private static void check(String what, String name) {
    if (!Address.isValidName(name)) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_DESTINATION,
          "A %s's name must have 1 to %d characters.".formatted(what, Address.MAX_NAME_LENGTH));
    }
  }
}
