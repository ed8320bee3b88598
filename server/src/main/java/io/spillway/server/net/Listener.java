package io.spillway.server.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.spillway.broker.Broker;
import io.spillway.config.Endpoint;
import io.spillway.link.BrokerException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections for one broker. */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final int BACKLOG = 1024;
  private static final int MAX_READ_BYTES = 32 << 10;
  private static final long CLOSE_SECONDS = 30;

  private final ListenerPlan plan;
  private final EventLoopGroup loops;
  private final ListenerResources resources;
  private final Set<ConnectionHandler> handlers = ConcurrentHashMap.newKeySet();
  private final Channel channel;

  public Listener(Broker broker, ListenerPlan plan) {
    this.plan = ListenerPlan.of(plan.settings(), broker.settings()); // It may have been running.
    var workers = new Workers();
    this.loops =
        RelayLoop.group(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), workers);
    this.resources = new ListenerResources(broker, plan.settings(), workers);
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
                    welcome(accepted);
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

  private void welcome(Channel accepted) {
    SSLEngine engine = plan.newEngine();
    if (engine != null) {
      var handler = new SslHandler(engine, resources.workers);
      handler.setHandshakeTimeoutMillis(0); // The login's timeout covers it.
      accepted.pipeline().addLast(handler);
    }
    var handler =
        new ConnectionHandler(
            resources, accepted, handlers.size() >= plan.settings().maxConnections());
    accepted.pipeline().addLast(handler);
    handlers.add(handler);
    handler.whenEnded(() -> handlers.remove(handler));
  }

  public Endpoint endpoint() {
    int port = ((InetSocketAddress) channel.localAddress()).getPort();
    return new Endpoint(plan.address().getHostAddress(), port, plan.tls() != null);
  }

  /** Closes every connection as a lost link, so that failover clients can take up their work. */
  @Override
  public synchronized void close() {
    if (loops.isShuttingDown()) {
      return;
    }
    channel.close().awaitUninterruptibly();
    List<ConnectionHandler> open = List.copyOf(handlers);
    open.forEach(ConnectionHandler::hangUp);
    long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(CLOSE_SECONDS);
    open.forEach(handler -> handler.awaitEnd(deadlineNanos - System.nanoTime()));
    stopThreads();
  }

  private void stopThreads() {
    loops.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    resources.workers.close();
  }
}
