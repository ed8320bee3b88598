package io.spillway.protocol;

import io.netty.channel.Channel;
import io.spillway.link.HostBroker;
import java.util.concurrent.CompletableFuture;

/**
 * The server's side of one wire protocol. A listener makes one, for all of its ports, when the
 * first client arrives that has the protocol's {@link Signature}.
 */
public interface ServedProtocol {
  /**
   * Starts to serve a socket, by adding handlers to the end of its pipeline. They then get {@code
   * channelActive}, and every byte that the client has sent. Any TLS handshake is over.
   */
  Client serve(Channel channel, Arrival arrival);

  /** Makes a protocol's server from what all protocols share. */
  interface Factory {
    ServedProtocol create(HostBroker broker, ListenerResources resources, BrokerThreads threads);
  }

  /**
   * How a client has arrived.
   *
   * @param overLimit whether it is only to be told that {@code maxConnections} is reached
   * @param loginMillisLeft what remains of its {@code loginTimeout}
   * @param webSocket whether it begins with the HTTP request that opens one
   */
  record Arrival(boolean overLimit, long loginMillisLeft, boolean webSocket) {
    /** A client past {@code maxConnections} is kept only to be told so in its own protocol. */
    static final long OVER_LIMIT_MILLIS = 2000;

    /** Returns it for a protocol that can refuse a client only once it tries to log in. */
    public Arrival untilLogin() {
      return new Arrival(
          false,
          overLimit ? Math.min(loginMillisLeft, OVER_LIMIT_MILLIS) : loginMillisLeft,
          webSocket);
    }
  }

  /** One client's connection, as the listener sees it. */
  interface Client {
    /** Closes the socket through no fault of the client's, which may therefore reconnect. */
    void hangUp();

    /** Returns what completes once the broker holds nothing more for this connection. */
    CompletableFuture<Void> ended();
  }
}
