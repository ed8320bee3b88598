package io.spillway.testing;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.Broker;
import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.config.BrokerUrl;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.platform.Platform;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * A real broker in a directory, reached through JMS, whose platform a test may replace. The
 * server's build runs the same tests over TCP, through {@link Transport}.
 */
public final class TestBroker implements Connector {
  private final Platform platform;
  private final Settings settings;
  private final List<ClientConnection> connections = new CopyOnWriteArrayList<>();
  private Broker broker;
  private Connector way;

  /**
   * Starts a broker with settings as in a URL, such as {@code "highWatermark=10&maxDeliveries=3"}.
   */
  public TestBroker(Path directory, String options) {
    this(Platform.system(), directory, options);
  }

  public TestBroker(Platform platform, Path directory, String options) {
    this.platform = platform;
    this.settings =
        BrokerUrl.parse("vm://test" + (options.isEmpty() ? "" : "?" + options))
            .settings()
            .with("dataDir", directory.toString());
    open();
  }

  private void open() {
    broker = Broker.open(platform, settings.broker("test"));
    way = Transport.to(broker, settings);
  }

  public Broker broker() {
    return broker;
  }

  /** Returns a connection that has not been started, which is closed with the broker. */
  public ClientConnection connection() throws JMSException {
    var connection =
        new ClientConnection(this, settings.client(), platform.clock(), Domain.UNIFIED);
    connections.add(connection);
    return connection;
  }

  /** Returns a session on a started connection of its own. */
  public Session session(int mode) throws JMSException {
    ClientConnection connection = connection();
    connection.start();
    return connection.createSession(mode);
  }

  /** Returns once the broker has handled what remote sessions have sent without waiting. */
  public void catchUp() {
    if (way instanceof Runnable remote) {
      remote.run();
    }
  }

  /** Closes in order, and starts again. */
  public void restart() {
    close();
    open();
  }

  @Override
  public BrokerLink connect(String user, String password, Consumer<BrokerException> onFailure) {
    return way.connect(user, password, onFailure);
  }

  @Override
  public BrokerAdmin admin(String user, String password) {
    return way.admin(user, password);
  }

  @Override
  public void close() {
    try {
      for (ClientConnection connection : connections) {
        connection.close();
      }
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    } finally {
      connections.clear();
      way.close();
      broker.close();
    }
  }
}
