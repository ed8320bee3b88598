package io.spillway.link;

import io.spillway.config.BrokerSettings;

/** The service by which a client finds the broker's code, which a client of a server leaves out. */
public interface EmbeddedConnectorFactory {
  /** Returns a connector for the {@code vm://} broker of a name. It does not start the broker. */
  Connector create(String brokerName, BrokerSettings settings);
}
