package io.spillway.spring;

import io.spillway.admin.BrokerAdmin;
import io.spillway.config.BrokerUrl;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityRuntimeException;
import java.util.Collections;
import javax.naming.RefAddr;

/**
 * Holds the connection factory, and so keeps an embedded broker running, until the context ends.
 */
final class ManagedBroker implements AutoCloseable {
  private final SpillwayConnectionFactory factory;

  /** For our own connections, which must not take the application's client id. */
  private final SpillwayConnectionFactory probeFactory;

  ManagedBroker(SpillwayProperties properties) {
    factory = properties.newFactory();
    probeFactory = copyOf(factory);
    probeFactory.setClientID("");
    probeFactory.set("maxReconnectAttempts", "0"); // A health check should answer, not wait.
    if (isEmbedded()) {
      startBroker();
    }
  }

  /** To read the properties again would give a placeholder such as a random name a new value. */
  private static SpillwayConnectionFactory copyOf(SpillwayConnectionFactory original) {
    var copy = new SpillwayConnectionFactory(original.getBrokerURL());
    for (RefAddr setting : Collections.list(original.getReference().getAll())) {
      if (!setting.getType().equals("brokerURL")) {
        copy.set(setting.getType(), (String) setting.getContent());
      }
    }
    return copy;
  }

  /** A locked or damaged data directory should stop the application, not its first message. */
  private void startBroker() {
    try {
      probeFactory.createContext().close();
    } catch (JMSSecurityRuntimeException needsLogin) {
      // The broker runs, and the application may have logins of its own.
    }
  }

  SpillwayConnectionFactory factory() {
    return factory;
  }

  boolean isEmbedded() {
    return location().startsWith("vm:");
  }

  /** The URL without its options, which may hold passwords. */
  String location() {
    return BrokerUrl.parse(factory.getBrokerURL()).address();
  }

  /** Logs in, and returns why the broker is unhealthy; empty if it is healthy. */
  String problem() throws JMSException {
    try (Connection connection = probeFactory.createConnection();
        BrokerAdmin admin = probeFactory.createAdmin()) {
      connection.createSession().close();
      return admin.problem();
    }
  }

  @Override
  public void close() {
    probeFactory.close();
    factory.close();
  }
}
