package io.spillway.server.runtime;

import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.server.http.WebServer;
import io.spillway.server.net.Listener;
import io.spillway.server.net.ListenerPlan;
import org.jspecify.annotations.Nullable;

/** A running broker with its listener, and its web server if it has an {@code httpPort}. */
public final class Server implements AutoCloseable {
  private final EmbeddedConnector connector;
  private final Listener listener;
  private final @Nullable WebServer web;

  private Server(EmbeddedConnector connector, ListenerPlan plan) {
    this.connector = connector;
    // JMS clients come first. The listener also refuses an address that would not be safe.
    this.listener = new Listener(connector.broker(), plan);
    try {
      this.web = plan.settings().httpPort() == 0 ? null : new WebServer(connector.broker(), plan);
    } catch (RuntimeException e) {
      listener.close();
      throw e;
    }
  }

  /** Checks every setting before it touches the disk, and listens only once it has recovered. */
  public static Server start(String brokerName, Settings settings) {
    BrokerSettings brokerSettings = settings.broker(brokerName);
    var plan = ListenerPlan.of(ListenerSettings.of(settings), brokerSettings);
    var connector = new EmbeddedConnector(brokerName, brokerSettings);
    try {
      return new Server(connector, plan);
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
    try (connector;
        listener) {
      if (web != null) {
        web.close();
      }
    }
  }
}
