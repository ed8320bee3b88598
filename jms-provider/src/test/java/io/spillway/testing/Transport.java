package io.spillway.testing;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.Broker;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import java.util.function.Consumer;

/**
 * How tests reach a broker: directly, or by the connector that {@code spillway.transport} names.
 */
final class Transport {
  private Transport() {}

  /** A connector that is also a {@link Runnable} lets the broker catch up when it is run. */
  static Connector to(Broker broker, Settings settings) {
    String className = System.getProperty("spillway.transport");
    try {
      return className == null
          ? new Direct(broker)
          : (Connector)
              Class.forName(className)
                  .getConstructor(Broker.class, Settings.class)
                  .newInstance(broker, settings);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private record Direct(Broker broker) implements Connector {
    @Override
    public BrokerLink connect(String user, String password, Consumer<BrokerException> onFailure) {
      return broker.connect(user, password, onFailure);
    }

    @Override
    public BrokerAdmin admin(String user, String password) {
      return broker.adminAs(broker.accounts().authenticate(user, password), "");
    }

    @Override
    public void close() {}
  }
}
