package io.spillway.server.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.spillway.link.BrokerException;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.node.Node;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts HTTP connections for a server, on the main port's address and with its keys. It has
 * threads of its own, so that neither kind of client can hold up the other.
 */
public final class WebServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
  private static final int MAX_CONNECTIONS = 256;
  private static final long CLOSE_SECONDS = 5;

  private final ListenerPlan plan;
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("spillway-http-io"), NioIoHandler.newFactory());

  /** A connection has one request at a time, so its limit is this pool's too. */
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DefaultThreadFactory("spillway-http", true));

  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);
  private final History history;
  private final RequestHandler handler;

  /** Takes the certificates that a cluster's node shows to the others, for the metrics. */
  public WebServer(Node node, ListenerPlan plan, List<X509Certificate> nodeCertificates) {
    this.plan = plan;
    this.history = new History(node);
    this.handler =
        new RequestHandler(
            node,
            new CrossSiteGuard(plan),
            new Authentication(node, plan),
            history,
            new MetricsEndpoint(node, plan, nodeCertificates));
    String host = plan.main().address().getHostAddress();
    int port = plan.settings().httpPort();
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel accepted) {
                    accept(accepted);
                  }
                })
            .bind(plan.main().address(), port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      close();
      throw new BrokerException(
          BrokerException.Reason.UNAVAILABLE,
          "Cannot serve HTTP on port %d of %s: %s. Stop what is using it, or choose another httpPort."
              .formatted(port, host, bound.cause().getMessage()),
          bound.cause());
    }
    workers.execute(Json::warmUp);
    String scheme = plan.main().tls() == null ? "http" : "https";
    LOG.info("Serving the console on {}://{}/", scheme, NetUtil.toSocketAddressString(host, port));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
  private void accept(Channel accepted) {
    if (!permits.tryAcquire()) {
      accepted.close();
      return;
    }
    SSLEngine engine = plan.main().newEngine();
    if (engine != null) {
      // A probe has no certificate, so CrossSiteGuard asks for one in the handshake's place.
      engine.setWantClientAuth(engine.getNeedClientAuth() || engine.getWantClientAuth());
      accepted.pipeline().addLast(new SslHandler(engine));
    }
    new HttpConnection(accepted, handler, workers, plan.settings().loginTimeout())
        .install(permits::release);
  }

  /** Closes every connection. An action that is under way ends when the broker closes. */
  @Override
  public void close() {
    history.close();
    loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    workers.shutdown();
  }
}
