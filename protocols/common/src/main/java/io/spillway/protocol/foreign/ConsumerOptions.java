package io.spillway.protocol.foreign;

import io.spillway.config.BrokerSettings;
import io.spillway.config.CompositeDestination;
import io.spillway.config.DestinationPattern;
import io.spillway.config.NameOptions;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import java.util.List;
import java.util.StringJoiner;

/**
 * ActiveMQ Classic's options for a consumer. Its clients give them apart from the destination, and
 * the broker reads them in the destination's name.
 */
public record ConsumerOptions(boolean exclusive, int priority, boolean retroactive) {
  /** Returns the address with these options in its name. */
  public Address appendTo(Address address, BrokerSettings settings) {
    if (address.isTemporary()) {
      return address;
    }
    var options =
        new StringJoiner("&", address.name().contains("?") ? "&" : "?", "").setEmptyValue("");
    if (exclusive && address.isQueue()) {
      options.add("exclusive=true");
    }
    if (priority != 0) {
      options.add(NameOptions.PRIORITY + "=" + priority);
    }
    // A factory may ask this for all its consumers. Where nothing is retained, Classic ignores it.
    if (retroactive && retainsAny(address, settings)) {
      options.add(NameOptions.RETROACTIVE + "=true");
    }
    return new Address(address.kind(), address.name() + options);
  }

  private static boolean retainsAny(Address source, BrokerSettings settings) {
    try {
      List<Address> members =
          CompositeDestination.isComposite(source.name())
              ? CompositeDestination.members(source)
              : List.of(source);
      return members.stream()
          .anyMatch(
              each -> !each.isQueue() && settings.retainsAny(DestinationPattern.of(each.name())));
    } catch (IllegalArgumentException e) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_DESTINATION, String.valueOf(e.getMessage()), e);
    }
  }
}
