package io.spillway.spring;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Settings;
import io.spillway.jms.SpillwayConnectionFactory;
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

  private final HealthProbe probe;

  ManagedBroker(SpillwayProperties properties) {
    factory = properties.newFactory();
    // To read the properties again would give a placeholder such as a random name a new value.
    probeFactory = new SpillwayConnectionFactory(factory.getBrokerURL());
    BrokerUrl url = BrokerUrl.parse(factory.getBrokerURL());
    Settings settings = url.settings();
    for (RefAddr setting : Collections.list(factory.getReference().getAll())) {
      if (!setting.getType().equals("brokerURL")) {
        probeFactory.set(setting.getType(), (String) setting.getContent());
        settings = settings.with(setting.getType(), (String) setting.getContent());
      }
    }
    probeFactory.setClientID("");
    probe = new HealthProbe(probeFactory, url.endpoints(), settings);
    if (isEmbedded()) {
      startBroker();
    }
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

  HealthProbe probe() {
    return probe;
  }

  @Override
  public void close() {
    probeFactory.close();
    factory.close();
  }
}
