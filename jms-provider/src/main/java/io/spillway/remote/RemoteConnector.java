package io.spillway.remote;

import io.spillway.admin.BrokerAdmin;
import io.spillway.config.AckSync;
import io.spillway.config.BrokerUrl;
import io.spillway.config.Endpoint;
import io.spillway.config.NetworkSettings;
import io.spillway.config.Printable;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Connects to the broker of a {@code tcp://}, {@code ssl://} or {@code failover:} URL. */
public final class RemoteConnector implements Connector {
  private final BrokerUrl url;
  private final NetworkSettings settings;
  private final SocketOpener sockets;
  private final EndpointOrder order;
  private final StreamedSends streamed = new StreamedSends();

  public RemoteConnector(BrokerUrl url) {
    this.url = url;
    this.settings = NetworkSettings.of(url);
    this.sockets = new SocketOpener(url);
    this.order = new EndpointOrder(url.endpoints(), settings.randomize());
    Settings misplaced = url.settingsForTheServer();
    if (!misplaced.equals(Settings.none())) {
      LoggerFactory.getLogger(RemoteConnector.class)
          .warn(
              "These settings have no effect on a client of {}. Give them to the broker: {}",
              url.address(),
              Printable.quote(String.join(", ", misplaced.asMap().keySet())));
    }
  }

  @Override
  public BrokerLink connect(
      @Nullable String user, @Nullable String password, Consumer<BrokerException> onFailure) {
    return connect(new Login(UUID.randomUUID(), user, password), this::open, onFailure);
  }

  private BrokerLink connect(
      Login login,
      BiFunction<Endpoint, Login, ClientTransport> transports,
      Consumer<BrokerException> onFailure) {
    RemoteLink.Opener opener =
        (endpoint, onLoss) -> {
          ClientTransport transport = transports.apply(endpoint, login);
          return checked(
              new RemoteLink(transport, login.token(), settings.prefetch(), streamed, onLoss));
        };
    var reconnection = new Reconnection(order, settings, opener);
    if (url.failover()) {
      return FailoverLink.open(reconnection, onFailure);
    }
    if (settings.startupAttempts() > 1) {
      return reconnection.connect((link, why) -> onFailure.accept(why));
    }
    return opener.open(url.endpoints().get(0), (link, why) -> onFailure.accept(why));
  }

  private ClientTransport open(Endpoint endpoint, Login login) {
    return ClientTransport.open(sockets, endpoint, login);
  }

  /** An operator may name any node of a cluster, and is taken on to its leader. */
  private ClientTransport openLeader(Endpoint endpoint, Login login) {
    try {
      return open(endpoint, login);
    } catch (BrokerException refusal) {
      if (!(refusal.getCause() instanceof Referral referral)) {
        throw refusal;
      }
      Endpoint leader = referral.leader();
      if (leader == null
          || (endpoint.tls() && !leader.tls())
          || url.endpoints().stream().anyMatch(leader::isAt)) {
        throw refusal;
      }
      var transport = ClientTransport.open(sockets.alike(endpoint, leader), leader, login);
      // Seen from here, as through a tunnel, that address may be some other broker's.
      if (!transport.loginReply().storeId().equals(referral.storeId())) {
        transport.close();
        throw refusal;
      }
      return transport;
    }
  }

  /** A client that was told to wait for every acknowledgement must not silently do less. */
  private RemoteLink checked(RemoteLink link) {
    if (url.needsSyncedAcknowledgements()
        && link.transport().loginReply().ackSync() != AckSync.ALWAYS) {
      link.abandon();
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "This client asks for ackSync=always (or blockOnAcknowledge=true, or sendAcksAsync=false),"
              + " which only the broker can give. Start it with ackSync=always, or remove the option.");
    }
    return link;
  }

  @Override
  public BrokerAdmin admin(@Nullable String user, @Nullable String password) {
    return new RemoteAdmin(
        connect(new Login(UUID.randomUUID(), user, password), this::openLeader, why -> {}));
  }

  /** Does nothing, since each connection has its own socket. */
  @Override
  public void close() {}
}
