package io.spillway.protocol.openwire;

import io.spillway.config.BrokerSettings;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.protocol.foreign.ConsumerOptions;
import io.spillway.protocol.foreign.Names;
import io.spillway.protocol.openwire.message.Destinations;
import org.apache.activemq.command.ConsumerInfo;

/** Translates a client's description of a consumer to the broker's. */
final class ConsumerSpecs {
  private ConsumerSpecs() {}

  static ConsumerSpec of(ConsumerInfo info, BrokerSettings settings) {
    Address address = Destinations.addressOf(info.getDestination());
    Address source =
        new ConsumerOptions(info.isExclusive(), info.getPriority(), info.isRetroactive())
            .appendTo(address, settings);
    String given = address.isQueue() ? null : info.getSubscriptionName();
    String name = given == null ? null : Names.checkedSubscription(given);
    String selector =
        info.getSelector() == null || info.getSelector().isBlank() ? null : info.getSelector();
    return new ConsumerSpec(
        source, selector, info.isNoLocal() && !address.isQueue(), name, name != null, false);
  }
}
