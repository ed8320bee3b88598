package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Setting;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerAbsence;
import io.spillway.link.BrokerException;
import io.spillway.link.HostBroker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts connections on some ports, and serves their protocols with a fixed number of threads. All
 * ports and protocols share those threads, the budgets and the count of connections. The ports stay
 * open while one broker after another is served behind them.
 */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final int MAX_LOOPS = 8;
  private static final int BACKLOG = 1024;
  private static final int MAX_READ_BYTES = 32 << 10;
  private static final long CLOSE_SECONDS = 30;

  /** How many clients past {@code maxConnections} may be waiting to be told so. */
  private static final int MAX_TURNED_AWAY = 64;

  private final ListenerPlan plan;
  private final ListenerSettings settings;
  private final EventLoopGroup loops;
  private final BrokerThreads threads = new BrokerThreads();
  private final Map<WireProtocol, ServedProtocol.Factory> protocols;
  private final Admission admission;
  private final RefusalLog refusals = new RefusalLog();
  private final Set<ServedProtocol.Client> clients = ConcurrentHashMap.newKeySet();
  private final Semaphore admitted;
  private final Semaphore turnedAway = new Semaphore(MAX_TURNED_AWAY);
  private final List<Channel> channels = new ArrayList<>();
  private final Map<String, Endpoint> endpoints = new LinkedHashMap<>();

  /** Serves one broker, for as long as it is open. */
  public Listener(
      HostBroker broker, ListenerPlan plan, Map<WireProtocol, ServedProtocol.Factory> protocols) {
    this(new NoServer(), plan.checkedFor(broker.settings()), protocols);
    serve(broker);
  }

  /** What is behind a listener that only ever has one broker. */
  private static final class NoServer implements HostServer {
    @Override
    public BrokerAbsence absence() {
      return BrokerAbsence.of("This listener has no broker.", Duration.ofSeconds(1));
    }

    @Override
    public ClusterAdmin clusterAs(Credentials login, String clientAddress) {
      throw new AdminException(AdminException.Reason.NOT_FOUND, "This listener has no cluster.");
    }
  }

  /**
   * Opens the ports, with no broker yet. A protocol's factory is not called, nor its code loaded,
   * until a client speaks it.
   */
  public Listener(
      HostServer server, ListenerPlan plan, Map<WireProtocol, ServedProtocol.Factory> protocols) {
    this.plan = plan;
    this.settings = plan.settings();
    this.protocols = protocols;
    this.admission = new Admission(server, threads);
    this.admitted = new Semaphore(settings.maxConnections());
    this.loops =
        new MultiThreadIoEventLoopGroup(
            Math.max(1, Math.min(MAX_LOOPS, Runtime.getRuntime().availableProcessors() / 2)),
            new DefaultThreadFactory("spillway-io"),
            NioIoHandler.newFactory());
    for (PortPlan port : plan.ports()) {
      Set<WireProtocol> spoken = EnumSet.copyOf(port.settings().protocols());
      spoken.retainAll(protocols.keySet());
      bind(port, spoken);
    }
  }

  /** Gives new clients to a broker, unless its settings make one of the addresses unsafe. */
  public void serve(HostBroker broker) {
    plan.checkedFor(broker.settings());
    admission.open(new ServedBroker(broker, settings, threads, protocols));
  }

  /**
   * Closes the broker's connections as if the network had failed, so that failover clients can take
   * up their work elsewhere. It does not wait for the calls that they had under way.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing the broker ends those calls.
  public void withdraw() {
    admission.close();
    // Once the loops have closed the sockets, no client can hear of a failure that the close
    // causes.
    if (!loops.isShuttingDown()) {
      loops.forEach(loop -> loop.submit(() -> {}).awaitUninterruptibly());
    }
  }

  private void bind(PortPlan port, Set<WireProtocol> spoken) {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_BACKLOG, BACKLOG)
            // A write to a client that has died must not discard what it had sent.
            .childOption(ChannelOption.AUTO_CLOSE, false)
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 512, MAX_READ_BYTES))
            .childOption(
                ChannelOption.WRITE_BUFFER_WATER_MARK,
                new WriteBufferWaterMark(128 << 10, 256 << 10))
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel accepted) {
                    accept(accepted, port, spoken);
                  }
                })
            .bind(port.address(), port.settings().port())
            .awaitUninterruptibly();
    String host = port.address().getHostAddress();
    if (!bound.isSuccess()) {
      close();
      throw new BrokerException(
          BrokerException.Reason.UNAVAILABLE,
          "Cannot listen on port %d of %s: %s. Stop what is using it, or choose another %s."
              .formatted(
                  port.settings().port(),
                  host,
                  bound.cause().getMessage(),
                  port.settings().keyOf(Setting.PORT)),
          bound.cause());
    }
    channels.add(bound.channel());
    int number = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    var endpoint = new Endpoint(host, number, port.tls() != null);
    endpoints.put(port.settings().name(), endpoint);
    List<String> names = spoken.stream().map(WireProtocol::label).toList();
    LOG.info("Listening on {} for {}", endpoint, String.join(", ", names));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Neither closing nor forgetting a client can fail.
  private void accept(Channel accepted, PortPlan port, Set<WireProtocol> spoken) {
    boolean overLimit = !admitted.tryAcquire();
    if (overLimit && !turnedAway.tryAcquire()) {
      refusals.note(RefusalLog.Fault.OVER_LIMIT, addressOf(accepted), tooManyConnections(settings));
      accepted.close();
      return;
    }
    var client = new ProtocolDetector(accepted, settings, spoken, admission, refusals, overLimit);
    clients.add(client);
    client
        .ended()
        .thenRun(
            () -> {
              clients.remove(client);
              (overLimit ? turnedAway : admitted).release();
            });
    accepted.pipeline().addLast(client);
    SSLEngine engine = port.newEngine();
    if (engine != null) {
      var tls = new SslHandler(engine, threads.pool(BrokerThreads.Pool.TLS_HANDSHAKES));
      tls.setHandshakeTimeoutMillis(0); // The login's timeout covers it.
      accepted.pipeline().addFirst(tls);
    }
  }

  /** Returns a client's address as HOST:PORT. */
  public static String addressOf(Channel channel) {
    return String.valueOf(channel.remoteAddress()).replaceFirst("^/", "");
  }

  /** Returns what to tell a client that has arrived over the limit. */
  public static String tooManyConnections(ListenerSettings settings) {
    return "The broker has as many connections as it may (maxConnections=%d)."
        .formatted(settings.maxConnections());
  }

  /** Returns where the main port listens. */
  public Endpoint endpoint() {
    return requireNonNull(endpoints.get(""));
  }

  /** Returns where the other ports listen, by name. */
  public Map<String, Endpoint> otherEndpoints() {
    Map<String, Endpoint> others = new LinkedHashMap<>(endpoints);
    others.remove("");
    return others;
  }

  /**
   * Closes every connection as if the network had failed, so that failover clients can take up
   * their work.
   */
  @Override
  public synchronized void close() {
    if (loops.isShuttingDown()) {
      return;
    }
    channels.forEach(channel -> channel.close().awaitUninterruptibly());
    clients.forEach(ServedProtocol.Client::hangUp);
    CompletableFuture.allOf(
            clients.stream().map(ServedProtocol.Client::ended).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS)
        .join();
    loops.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    threads.close();
  }
}
