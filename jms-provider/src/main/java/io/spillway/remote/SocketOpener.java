package io.spillway.remote;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Endpoint;
import io.spillway.config.SocketSettings;
import io.spillway.config.TlsSettings;
import io.spillway.link.BrokerException;
import io.spillway.wire.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Opens sockets to brokers, with TLS where the URL asks for it. Safe for several threads. */
final class SocketOpener {
  private final Map<Endpoint, SocketSettings> byEndpoint = new HashMap<>();
  private final Map<TlsSettings, SSLContext> contexts = new HashMap<>(); // Guarded by this.

  /**
   * An open socket.
   *
   * @param plain what to close, since closing a TLS socket waits for a write that may be stuck
   */
  record Sockets(Socket plain, Socket outer) {}

  /** Locates key stores now, since a thread that reconnects may have another class path. */
  SocketOpener(BrokerUrl url) {
    for (Endpoint endpoint : url.endpoints()) {
      byEndpoint.put(endpoint, SocketSettings.of(url, endpoint));
    }
  }

  private SocketOpener(Endpoint endpoint, SocketSettings settings) {
    byEndpoint.put(endpoint, settings);
  }

  /** Returns what reaches a server that is not in the URL, with the settings of one that is. */
  SocketOpener alike(Endpoint listed, Endpoint other) {
    return new SocketOpener(other, Objects.requireNonNull(byEndpoint.get(listed)));
  }

  Sockets open(Endpoint endpoint) throws IOException {
    SocketSettings settings = Objects.requireNonNull(byEndpoint.get(endpoint));
    SSLContext context = endpoint.tls() ? context(settings.tls()) : null;
    int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, settings.connectTimeout().toMillis());
    var plain = new Socket();
    try {
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(timeoutMillis);
      if (settings.localAddress() != null) {
        plain.bind(new InetSocketAddress(settings.localAddress(), settings.localPort()));
      } else if (settings.localPort() != 0) {
        plain.bind(new InetSocketAddress(settings.localPort()));
      }
      plain.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), timeoutMillis);
      return new Sockets(
          plain,
          context == null ? plain : secure(context, plain, endpoint, settings.verifyHostName()));
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  private static Socket secure(
      SSLContext context, Socket plain, Endpoint endpoint, boolean verifyHostName)
      throws IOException {
    var socket =
        (SSLSocket)
            context.getSocketFactory().createSocket(plain, endpoint.host(), endpoint.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(verifyHostName ? "HTTPS" : null);
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /** Without a key or trust store, uses the JVM's default, which the application may have set. */
  private synchronized SSLContext context(TlsSettings stores) {
    try {
      return stores.keys() == null && stores.trust() == null
          ? SSLContext.getDefault()
          : contexts.computeIfAbsent(stores, Tls::context);
    } catch (IllegalArgumentException e) {
      throw new BrokerException(BrokerException.Reason.SECURITY, String.valueOf(e.getMessage()), e);
    } catch (NoSuchAlgorithmException e) {
      throw new BrokerException(
          BrokerException.Reason.SECURITY,
          "The JVM's default TLS context cannot be made. Check the javax.net.ssl.* properties.",
          e);
    }
  }
}
