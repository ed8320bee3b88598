package io.spillway.server;

import io.spillway.config.BrokerUrl;
import io.spillway.config.ClientRedelivery;
import io.spillway.config.Endpoint;
import io.spillway.config.LogSettings;
import io.spillway.config.Printable;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.server.runtime.Server;
import java.util.Map;

/**
 * Accepts {@code tcp://} or {@code ssl://} connections for an embedded broker, which it starts if
 * need be. The broker runs, and the JVM stays alive, at least until this is closed.
 *
 * <pre>{@code
 * try (var listener = BrokerListener.start("vm://shop?dataDir=data&port=61616")) { ... }
 * }</pre>
 */
public final class BrokerListener implements AutoCloseable {
  private final Server server;

  private BrokerListener(Server server) {
    this.server = server;
  }

  /**
   * Starts listening.
   *
   * @param brokerUrl a {@code vm://} URL, with the broker's and the listener's settings
   * @throws IllegalArgumentException if a setting is wrong
   * @throws IllegalStateException if the broker cannot start, or the port cannot be had
   */
  public static BrokerListener start(String brokerUrl) {
    return start(brokerUrl, Map.of());
  }

  /** As {@link #start(String)}, with settings that override those in the URL. */
  public static BrokerListener start(String brokerUrl, Map<String, String> settings) {
    BrokerUrl url = BrokerUrl.parse(brokerUrl);
    if (!url.isEmbedded()) {
      throw new IllegalArgumentException(
          "A listener serves a broker in this JVM: expected vm://NAME, not " + url.address() + ".");
    }
    Settings all = url.settings();
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      all = all.with(setting.getKey(), setting.getValue());
    }
    if (!all.client().redelivery().equals(ClientRedelivery.NONE)) {
      throw new IllegalArgumentException(
          "A redeliveryPolicy is one client's own, and a listener has none. For all clients, give maxDeliveries and redeliveryDelay.");
    }
    LogSettings.refuseAny(all);
    try {
      return new BrokerListener(Server.start(url.name(), all));
    } catch (BrokerException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns the port that it listens on, which is news only with {@code port=0}. */
  public int port() {
    return server.endpoint().port();
  }

  /** Returns the URL at which it listens. */
  public String url() {
    return server.endpoint().toString();
  }

  /**
   * Returns the URL of the port that the keys {@code listener.NAME.*} describe.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public String url(String name) {
    Endpoint endpoint = server.otherEndpoints().get(name);
    if (endpoint == null) {
      throw new IllegalArgumentException("There is no listener " + Printable.quote(name) + ".");
    }
    return endpoint.toString();
  }

  Server server() {
    return server;
  }

  /** Closes every remote connection, and lets go of the broker. */
  @Override
  public void close() {
    server.close();
  }
}
