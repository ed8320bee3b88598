package io.spillway.remote;

import io.spillway.config.Endpoint;
import io.spillway.config.NetworkSettings;
import io.spillway.link.BrokerException;
import io.spillway.wire.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Opens sockets to brokers, with TLS where the URL asks for it. Safe for several threads. */
final class Dialer {
  private final NetworkSettings settings;
  private @Nullable SSLContext tls; // Guarded by this.

  /**
   * An open socket.
   *
   * @param plain what to close, since closing a TLS socket waits for a write that may be stuck
   */
  record Sockets(Socket plain, Socket outer) {}

  Dialer(NetworkSettings settings) {
    this.settings = settings;
  }

  Sockets dial(Endpoint endpoint) throws IOException {
    SSLContext context = endpoint.tls() ? tls() : null;
    int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, settings.connectTimeout().toMillis());
    var plain = new Socket();
    try {
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(timeoutMillis);
      plain.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), timeoutMillis);
      return new Sockets(plain, context == null ? plain : secure(context, plain, endpoint));
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  private Socket secure(SSLContext context, Socket plain, Endpoint endpoint) throws IOException {
    var socket =
        (SSLSocket)
            context.getSocketFactory().createSocket(plain, endpoint.host(), endpoint.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(settings.verifyHostName() ? "HTTPS" : null);
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  private synchronized SSLContext tls() {
    try {
      tls = tls != null ? tls : Tls.context(settings.tls());
      return tls;
    } catch (IllegalArgumentException e) {
      throw new BrokerException(BrokerException.Reason.SECURITY, String.valueOf(e.getMessage()), e);
    }
  }
}
