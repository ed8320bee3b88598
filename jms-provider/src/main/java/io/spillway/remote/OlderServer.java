package io.spillway.remote;

import io.spillway.config.CompositeDestination;
import io.spillway.config.DestinationPattern;
import io.spillway.config.NameOptions;
import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses what a server of an earlier release would silently get wrong. It would take a list, an
 * address or an option for a part of a name, and deliver a job once.
 */
final class OlderServer {
  private static final List<String> LATER_OPTIONS =
      List.of(NameOptions.PRIORITY, NameOptions.RETROACTIVE, NameOptions.LAST_VALUE_KEY);

  private OlderServer() {}

  static void checkSend(Address destination, EncodedMessage message) {
    refuse(destination, featureOf(destination.name()));
    if (message.delayed() && message.property(Schedule.PERSISTENT_COPIES) != null) {
      refuse(destination, "a cron line or repeats");
    }
  }

  static void checkConsumer(Address source) {
    refuse(source, featureOf(source.name()));
    if (source.isQueue() && DestinationPattern.isWildcard(source.name())) {
      refuse(source, "a wildcard for queues");
    }
  }

  private static @Nullable String featureOf(String name) {
    for (String option : LATER_OPTIONS) {
      if (name.contains("?" + option + "=") || name.contains("&" + option + "=")) {
        return "the option " + option;
      }
    }
    if (CompositeDestination.isComposite(name)) {
      return "a list of destinations";
    }
    return name.contains("::") ? "an address with ::" : null;
  }

  private static void refuse(Address address, @Nullable String feature) {
    if (feature != null) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_DESTINATION,
          "Cannot use %s: the server's release is too old for %s. Upgrade the server first."
              .formatted(Printable.quote(address.name()), feature));
    }
  }
}
