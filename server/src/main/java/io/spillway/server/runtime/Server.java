package io.spillway.server.runtime;

import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.server.net.Listener;
import io.spillway.server.net.ListenerPlan;

/** A running broker with its listener. */
public final class Server implements AutoCloseable {
  private final EmbeddedConnector connector;
  private final Listener listener;

  private Server(EmbeddedConnector connector, Listener listener) {
    this.connector = connector;
    this.listener = listener;
  }

  /** Checks every setting before it touches the disk, and listens only once it has recovered. */
  public static Server start(String brokerName, Settings settings) {
    BrokerSettings brokerSettings = settings.broker(brokerName);
    var plan = ListenerPlan.of(ListenerSettings.of(settings), brokerSettings);
    var connector = new EmbeddedConnector(brokerName, brokerSettings);
    try {
      return new Server(connector, new Listener(connector.broker(), plan));
    } catch (RuntimeException e) {
      connector.close();
      throw e;
    }
  }

  public Endpoint endpoint() {
    return listener.endpoint();
  }

  @Override
  public void close() {
    try (connector) {
      listener.close();
    }
  }
}
