package io.spillway.protocol;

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
import io.spillway.config.Endpoint;
import io.spillway.config.ListenerSettings;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.HostBroker;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections on one port, and serves their protocols with a fixed number of threads. */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final int MAX_LOOPS = 8;
  private static final int BACKLOG = 1024;
  private static final int MAX_READ_BYTES = 32 << 10;
  private static final long CLOSE_SECONDS = 30;

  private final ListenerPlan plan;
  private final EventLoopGroup loops;
  private final BrokerThreads threads = new BrokerThreads();
  private final Map<WireProtocol, Supplier<ServedProtocol>> spoken =
      new EnumMap<>(WireProtocol.class);
  private final Map<WireProtocol, ServedProtocol> started = new ConcurrentHashMap<>();
  private final RefusalLog refusals = new RefusalLog();
  private final Set<ServedProtocol.Client> clients = ConcurrentHashMap.newKeySet();
  private final Channel channel;

  /** A protocol's factory is not called, nor its code loaded, until a client speaks it. */
  public Listener(
      HostBroker broker, ListenerPlan plan, Map<WireProtocol, ServedProtocol.Factory> protocols) {
    this.plan =
        ListenerPlan.of(plan.settings(), broker.settings()); // A running broker's settings win.
    var resources = new ListenerResources(plan.settings(), broker.settings().sendTimeout());
    protocols.forEach(
        (protocol, factory) ->
            spoken.put(
                protocol,
                () ->
                    started.computeIfAbsent(
                        protocol, first -> factory.create(broker, resources, threads))));
    this.loops =
        new MultiThreadIoEventLoopGroup(
            Math.max(1, Math.min(MAX_LOOPS, Runtime.getRuntime().availableProcessors() / 2)),
            new DefaultThreadFactory("spillway-io"),
            NioIoHandler.newFactory());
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
                    serve(accepted);
                  }
                })
            .bind(plan.address(), plan.settings().port())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopThreads();
      throw new BrokerException(
          BrokerException.Reason.UNAVAILABLE,
          "Cannot listen on port %d of %s: %s. Stop what is using it, or choose another port."
              .formatted(
                  plan.settings().port(),
                  plan.address().getHostAddress(),
                  bound.cause().getMessage()),
          bound.cause());
    }
    this.channel = bound.channel();
    LOG.info("Listening on {}", endpoint());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Removing a client cannot fail.
  private void serve(Channel accepted) {
    SSLEngine engine = plan.newEngine();
    if (engine != null) {
      var tls = new SslHandler(engine, threads.pool(BrokerThreads.Pool.TLS_HANDSHAKES));
      tls.setHandshakeTimeoutMillis(0); // The login's timeout covers it.
      accepted.pipeline().addLast(tls);
    }
    boolean overLimit = clients.size() >= plan.settings().maxConnections();
    var client = new ProtocolDetector(accepted, plan.settings(), spoken, refusals, overLimit);
    clients.add(client);
    client.ended().thenRun(() -> clients.remove(client));
    accepted.pipeline().addLast(client);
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

  public Endpoint endpoint() {
    int port = ((InetSocketAddress) channel.localAddress()).getPort();
    return new Endpoint(plan.address().getHostAddress(), port, plan.tls() != null);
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
    channel.close().awaitUninterruptibly();
    clients.forEach(ServedProtocol.Client::hangUp);
    CompletableFuture.allOf(
            clients.stream().map(ServedProtocol.Client::ended).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS)
        .join();
    stopThreads();
  }

  private void stopThreads() {
    loops.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    threads.close();
  }
}
