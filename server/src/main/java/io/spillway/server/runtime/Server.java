package io.spillway.server.runtime;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.ReloadReport;
import io.spillway.broker.Broker;
import io.spillway.broker.audit.Actor;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterSettings;
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.PortSettings;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.config.TlsSettings;
import io.spillway.link.BrokerException;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.http.WebServer;
import io.spillway.server.node.Duty;
import io.spillway.server.node.Node;
import io.spillway.wire.Tls;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ports of a server, and its web server if it has an {@code httpPort}. They are up from start
 * to close, while a broker comes and goes behind them as the server's {@link Duty} has it.
 *
 * <p>Guarded by its monitor, which comes after any lock of the duty's.
 */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final ListenerPlan plan;
  private final Node node;
  private final Reloader reloader;
  private final List<X509Certificate> nodeCertificates;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private Consumer<String> announce = line -> {};
  private volatile @Nullable Listener listener;
  private @Nullable WebServer web;
  private boolean closed;

  private Server(String brokerName, Settings settings, ListenerPlan plan, Node node) {
    this.plan = plan;
    this.node = node;
    this.reloader = new Reloader(brokerName, settings, plan, node);
    this.nodeCertificates = certificatesOf(ClusterSettings.of(settings));
    node.onReload(reloader::reload);
  }

  private static List<X509Certificate> certificatesOf(@Nullable ClusterSettings cluster) {
    TlsSettings.Store keys = cluster == null ? null : cluster.tls().keys();
    return keys == null ? List.of() : Tls.certificates(keys);
  }

  /**
   * Checks every setting, and touches neither the disk nor a port.
   *
   * @param waitForLock whether to stand by while another broker has the data directory
   */
  public static Server prepare(String brokerName, Settings settings, boolean waitForLock) {
    BrokerSettings brokerSettings = settings.broker(brokerName);
    ListenerPlan plan = plan(settings, brokerSettings);
    ClusterSettings cluster = ClusterSettings.of(settings);
    if (cluster != null && waitForLock) {
      throw new IllegalArgumentException(
          "A node of a cluster has a directory of its own, and so cannot use --wait-for-lock.");
    }
    return new Server(
        brokerName,
        settings,
        plan,
        new Node(
            brokerSettings,
            inForce ->
                cluster != null
                    ? ClusterDuty.of(brokerName, inForce, cluster)
                    : new SingleBroker(brokerName, inForce, waitForLock)));
  }

  /** Prepares a server, and runs it. */
  public static Server start(String brokerName, Settings settings) {
    Server server = prepare(brokerName, settings, false);
    try {
      server.run(line -> {});
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BrokerException(BrokerException.Reason.INTERRUPTED, "The start was interrupted.");
    }
    return server;
  }

  /**
   * Makes all of a start's checks that need neither the data directory nor a port, and throws
   * {@link IllegalArgumentException} for the first mistake.
   */
  public static void check(String brokerName, Settings settings) {
    checkedPlan(brokerName, settings);
    NodeCertificates.read(settings);
  }

  static ListenerPlan checkedPlan(String brokerName, Settings settings) {
    BrokerSettings brokerSettings = settings.broker(brokerName);
    Broker.check(brokerSettings);
    return plan(settings, brokerSettings);
  }

  static ListenerPlan plan(Settings settings, BrokerSettings brokerSettings) {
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

  /**
   * Opens the ports, and returns once there is a broker, or once a node has begun to take part in
   * its cluster. A server that fails to get that far is closed.
   *
   * @param announcements takes lines for whoever has started the server
   */
  public void run(Consumer<String> announcements) throws InterruptedException {
    boolean running = false;
    try {
      bindIfFree(announcements);
      node.duty().start(new DutyHost(), announcements);
      running = true;
    } finally {
      if (!running) {
        close();
      }
    }
  }

  /** A standby may have the same ports as the server that it waits for. */
  private synchronized void bindIfFree(Consumer<String> announcements) {
    announce = announcements;
    try {
      bind();
    } catch (BrokerException e) {
      LOG.debug("The ports will be tried again with the broker", e);
    }
  }

  private synchronized Listener bind() {
    if (closed) {
      throw new BrokerException(BrokerException.Reason.UNAVAILABLE, "The server has been stopped.");
    }
    Listener bound = listener != null ? listener : new Listener(node, plan, Protocols.ALL);
    listener = bound;
    if (web == null && plan.settings().httpPort() != 0) {
      web = new WebServer(node, plan, nodeCertificates);
    }
    return bound;
  }

  private synchronized void attach(Broker broker) {
    Listener bound = bind();
    broker.setUrl(bound.endpoint().toString());
    // JMS clients come first. The listener also refuses an address that would not be safe.
    reloader.attach(broker, bound::serve);
    bound
        .otherEndpoints()
        .forEach((name, at) -> announce.accept("Listener " + name + " is at " + at));
    announce.accept("Spillway is ready at " + bound.endpoint());
  }

  /** It takes no lock, since a node that has lost its majority must not wait to say so. */
  private void detach() {
    node.setBroker(null);
    Listener bound = listener;
    if (bound != null) {
      bound.withdraw();
    }
  }

  private final class DutyHost implements Duty.Host {
    @Override
    public Endpoint bind() {
      return Server.this.bind().endpoint();
    }

    @Override
    public void attach(Broker broker) {
      Server.this.attach(broker);
    }

    @Override
    public void detach() {
      Server.this.detach();
    }

    @Override
    public void halt(RuntimeException cause) {
      ended.completeExceptionally(cause);
    }
  }

  /** Sets where a reload finds the settings. Until then they are those of the start. */
  public void readSettingsFrom(SettingsSource source) {
    reloader.readFrom(source);
  }

  /**
   * Reloads the settings for a caller that is trusted, as {@link Node#reloadAs} does for a user.
   */
  public ReloadReport reload(Actor actor) {
    return reloader.reload(actor);
  }

  public Node node() {
    return node;
  }

  public Endpoint endpoint() {
    return requireNonNull(listener).endpoint();
  }

  /** Returns where the ports of the {@code listener.NAME} keys listen, by name. */
  public Map<String, Endpoint> otherEndpoints() {
    return requireNonNull(listener).otherEndpoints();
  }

  /** Waits until the server has been closed, or throws what has made it halt. */
  public void awaitEnd() throws InterruptedException {
    try {
      ended.get();
    } catch (ExecutionException e) {
      throw BrokerException.from(e.getCause());
    }
  }

  /** Hands leadership over, closes every connection, and then the broker. */
  @Override
  public void close() {
    node.beginToStop();
    try (Duty duty = node.duty()) {
      duty.handOver();
      closePorts();
    } finally {
      ended.complete(null);
    }
  }

  private synchronized void closePorts() {
    closed = true;
    try {
      if (web != null) {
        web.close();
      }
    } finally {
      if (listener != null) {
        listener.close();
      }
    }
  }
}
