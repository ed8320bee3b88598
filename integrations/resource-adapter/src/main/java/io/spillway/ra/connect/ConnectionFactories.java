package io.spillway.ra.connect;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.HashMap;
import java.util.Map;

/**
 * Caches the provider's connection factory for each URL and set of options. That keeps an embedded
 * broker running while the pools are empty. The monitor guards the map, and is not held while
 * connecting.
 */
public final class ConnectionFactories implements AutoCloseable {
  private record Key(String url, Map<String, String> options) {}

  private final Map<Key, SpillwayConnectionFactory> factories = new HashMap<>();
  private final boolean closeAtExit;
  private boolean closed;

  private ConnectionFactories(boolean closeAtExit) {
    this.closeAtExit = closeAtExit;
  }

  /**
   * For an adapter that will be stopped. A broker's own shutdown hook would close it under the
   * transactions that the container is still finishing, and might outlast its class loader.
   */
  public static ConnectionFactories closedByContainer() {
    return new ConnectionFactories(false);
  }

  /** For a connection factory that has no adapter. */
  public static ConnectionFactories closedAtExit() {
    return new ConnectionFactories(true);
  }

  /** Checks a URL and options without connecting. */
  public static void check(Login login) throws InvalidPropertyException {
    try (var factory = new SpillwayConnectionFactory(login.url())) {
      for (Map.Entry<String, String> option : login.options().entrySet()) {
        try {
          factory.set(ActiveMqRules.keyOf(option.getKey()), option.getValue());
        } catch (IllegalArgumentException e) {
          throw PropertyText.refused(option.getKey(), e);
        }
      }
      if (factory.getClientID() != null) {
        throw PropertyText.invalid(
            "brokerURL",
            "has a client id, which every pooled and recovery connection would then claim. Set the"
                + " property 'clientId' of a connection factory or a bean instead.");
      }
    } catch (IllegalArgumentException e) {
      throw PropertyText.refused("brokerURL", e);
    }
  }

  /** Opens a connection, which the caller closes. */
  public XAConnection connect(Login login) throws JMSException {
    SpillwayConnectionFactory factory = factory(login);
    XAConnection connection =
        login.user() == null
            ? factory.createXAConnection()
            : factory.createXAConnection(login.user(), login.password());
    try {
      if (login.clientId() != null) {
        connection.setClientID(login.clientId());
      }
      return connection;
    } catch (JMSException e) {
      connection.close();
      throw e;
    }
  }

  private synchronized SpillwayConnectionFactory factory(Login login) throws JMSException {
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The resource adapter has been stopped.");
    }
    return factories.computeIfAbsent(
        new Key(login.url(), login.options()),
        key -> {
          var factory = new SpillwayConnectionFactory(key.url());
          key.options().forEach((name, value) -> factory.set(ActiveMqRules.keyOf(name), value));
          if (login.isEmbedded() && !closeAtExit) {
            factory.set("closeAtExit", "false");
          }
          return factory;
        });
  }

  @Override
  public synchronized void close() {
    closed = true;
    factories.values().forEach(SpillwayConnectionFactory::close);
    factories.clear();
  }
}
