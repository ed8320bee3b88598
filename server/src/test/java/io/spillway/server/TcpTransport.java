package io.spillway.server;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.remote.RemoteConnector;
import io.spillway.server.net.Listener;
import io.spillway.server.net.ListenerPlan;
import java.util.function.Consumer;

/** Puts a listener and a socket between the provider's own tests and their brokers. */
public final class TcpTransport implements Connector {
  private final Listener listener;
  private final RemoteConnector connector;
  private boolean closed;

  public TcpTransport(Broker broker) {
    var settings = ListenerSettings.of(Settings.none().with("port", "0"));
    listener = new Listener(broker, ListenerPlan.of(settings, broker.settings()));
    connector = new RemoteConnector(BrokerUrl.parse(listener.endpoint().toString()));
  }

  @Override
  public BrokerLink connect(String user, String password, Consumer<BrokerException> onFailure) {
    return connector.connect(user, password, onFailure);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      listener.close();
    }
  }
}
