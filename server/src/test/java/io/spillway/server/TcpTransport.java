package io.spillway.server;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.Broker;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ListenerPlan;
import io.spillway.remote.RemoteConnector;
import io.spillway.server.runtime.Protocols;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Puts a listener and a socket between the provider's own tests and their brokers. */
public final class TcpTransport implements Connector, Runnable {
  private final Listener listener;
  private final RemoteConnector connector;
  private final Set<SessionLink> sessions = ConcurrentHashMap.newKeySet();

  public TcpTransport(Broker broker, Settings given) {
    var settings = ListenerSettings.of(Settings.none().with("port", "0"));
    listener = new Listener(broker, ListenerPlan.of(settings, broker.settings()), Protocols.ALL);
    connector =
        new RemoteConnector(
            BrokerUrl.parse(listener.endpoint().toString())
                .with(given.only(scope -> scope == Setting.Scope.NETWORK)));
  }

  @Override
  public BrokerLink connect(String user, String password, Consumer<BrokerException> onFailure) {
    BrokerLink link = connector.connect(user, password, onFailure);
    return (BrokerLink)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {BrokerLink.class},
            (proxy, method, arguments) -> {
              try {
                Object result = method.invoke(link, arguments);
                if (result instanceof SessionLink session) {
                  sessions.add(session);
                }
                return result;
              } catch (java.lang.reflect.InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  @Override
  public BrokerAdmin admin(String user, String password) {
    return connector.admin(user, password);
  }

  /** Makes one call in every session, which the broker answers only after all before it. */
  @Override
  public void run() {
    for (SessionLink session : sessions) {
      try {
        session.checkDestination(Address.topic("catching up"));
      } catch (BrokerException e) {
        sessions.remove(session); // It has been closed.
      }
    }
  }

  @Override
  public void close() {
    listener.close();
  }
}
