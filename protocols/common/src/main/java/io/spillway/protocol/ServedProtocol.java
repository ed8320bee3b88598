package io.spillway.protocol;

import io.netty.channel.Channel;
import java.util.concurrent.CompletableFuture;

/** The server's side of one wire protocol. */
public interface ServedProtocol {
  /**
   * Starts to serve a socket that has just been accepted, by adding handlers to its pipeline.
   *
   * @param overLimit whether the client is only to be told that {@code maxConnections} is reached
   */
  Client serve(Channel channel, boolean overLimit);

  /** One client's connection, as the listener sees it. */
  interface Client {
    /** Closes the socket through no fault of the client's, which may therefore reconnect. */
    void hangUp();

    /** Returns what completes once the broker holds nothing more for this connection. */
    CompletableFuture<Void> ended();
  }
}
