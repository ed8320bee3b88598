package io.spillway.protocol.openwire;

import io.spillway.config.BrokerSettings;
import io.spillway.config.DestinationPattern;
import io.spillway.config.NameOptions;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.protocol.openwire.message.Destinations;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerInfo;

/** Translates a client's description of a consumer to the broker's. */
final class ConsumerSpecs {
  private ConsumerSpecs() {}

  /** The client has taken the options off the name, and the broker reads them there. */
  static ConsumerSpec of(ConsumerInfo info, BrokerSettings settings) {
    Address address = Destinations.addressOf(info.getDestination());
    var options = new StringJoiner("&", "?", "").setEmptyValue("");
    if (info.isExclusive() && address.isQueue()) {
      options.add("exclusive=true");
    }
    if (info.getPriority() != 0) {
      options.add(NameOptions.PRIORITY + "=" + info.getPriority());
    }
    // A factory may ask this for all its consumers. Where nothing is retained, Classic ignores it.
    if (info.isRetroactive() && retainsAny(info.getDestination(), settings)) {
      options.add(NameOptions.RETROACTIVE + "=true");
    }

    Address source =
        address.isTemporary() ? address : new Address(address.kind(), address.name() + options);
    String name = address.isQueue() ? null : info.getSubscriptionName();
    String selector =
        info.getSelector() == null || info.getSelector().isBlank() ? null : info.getSelector();
    return new ConsumerSpec(
        source, selector, info.isNoLocal() && !address.isQueue(), name, name != null, false);
  }

  private static boolean retainsAny(ActiveMQDestination source, BrokerSettings settings) {
    return (source.isComposite() ? Stream.of(source.getCompositeDestinations()) : Stream.of(source))
        .filter(ActiveMQDestination::isTopic)
        .anyMatch(topic -> settings.retainsAny(DestinationPattern.of(topic.getPhysicalName())));
  }
}
