package io.spillway.server.runtime;

import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.PortSettings;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.http.WebServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A running broker with its listener, and its web server if it has an {@code httpPort}. */
public final class Server implements AutoCloseable {
  private static final long LOCK_POLL_MILLIS = 100;

  private final EmbeddedConnector connector;
  private final Listener listener;
  private final @Nullable WebServer web;

  private Server(EmbeddedConnector connector, ListenerPlan plan) {
    this.connector = connector;
    // JMS clients come first. The listener also refuses an address that would not be safe.
    this.listener = new Listener(connector.broker(), plan, Protocols.ALL);
    connector.broker().setUrl(listener.endpoint().toString());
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
    ListenerPlan plan = plan(settings, brokerSettings);
    return listen(new EmbeddedConnector(brokerName, brokerSettings), () -> plan);
  }

  /**
   * As {@link #start}, but waits while another broker has the data directory.
   *
   * @param onStandby is run once, if it has to wait
   */
  public static Server startWhenFree(String brokerName, Settings settings, Runnable onStandby)
      throws InterruptedException {
    BrokerSettings brokerSettings = settings.broker(brokerName);
    plan(settings, brokerSettings); // A mistake must show now, not when the other broker dies.
    for (boolean first = true; ; first = false) {
      try {
        // The certificate may have been renewed during the wait.
        return listen(
            new EmbeddedConnector(brokerName, brokerSettings),
            () -> plan(settings, brokerSettings));
      } catch (BrokerException e) {
        if (e.reason() != BrokerException.Reason.IN_USE) {
          throw e;
        }
        if (first) {
          onStandby.run();
        }
        Thread.sleep(LOCK_POLL_MILLIS);
      }
    }
  }

  private static ListenerPlan plan(Settings settings, BrokerSettings brokerSettings) {
    ListenerSettings listener = ListenerSettings.of(settings);
    Set<String> given = settings.asMap().keySet();
    for (PortSettings port : listener.ports()) {
      for (Setting forTls : List.of(Setting.KEY_STORE_PASSWORD, Setting.TRUST_STORE)) {
        if (given.contains(port.keyOf(forTls)) && port.tls().keys() == null) {
          throw new IllegalArgumentException(
              "Setting '%1$s' is for TLS, but without a %2$s the listener speaks plain TCP. Add a %2$s, or remove it."
                  .formatted(port.keyOf(forTls), port.keyOf(Setting.KEY_STORE)));
        }
      }
    }
    return ListenerPlan.of(listener, brokerSettings);
  }

  private static Server listen(EmbeddedConnector connector, Supplier<ListenerPlan> plan) {
    try {
      return new Server(connector, plan.get());
    } catch (RuntimeException e) {
      connector.close();
      throw e;
    }
  }

  public Endpoint endpoint() {
    return listener.endpoint();
  }

  /** Returns where the ports of the {@code listener.NAME} keys listen, by name. */
  public Map<String, Endpoint> otherEndpoints() {
    return listener.otherEndpoints();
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
