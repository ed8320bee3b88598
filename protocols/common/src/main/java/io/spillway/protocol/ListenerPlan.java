package io.spillway.protocol;

import io.spillway.config.BrokerSettings;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Printable;
import java.net.InetAddress;
import java.net.UnknownHostException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** A listener's settings, checked, with its address resolved and its keys loaded. */
public record ListenerPlan(
    ListenerSettings settings, InetAddress address, @Nullable SSLContext tls) {
  /** Throws {@link IllegalArgumentException} for what cannot work or would not be safe. */
  public static ListenerPlan of(ListenerSettings settings, BrokerSettings broker) {
    InetAddress address;
    try {
      address = InetAddress.getByName(settings.host());
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "Setting 'host' cannot be "
              + Printable.quote(settings.host())
              + ": there is no such host.",
          e);
    }
    boolean authenticates =
        !broker.allowAnonymous()
            || settings.clientCertificates() == ListenerSettings.ClientCertificates.REQUIRED;
    if (!address.isLoopbackAddress() && !authenticates && !settings.allowInsecure()) {
      throw new IllegalArgumentException(
          "Anybody who can reach "
              + address.getHostAddress()
              + " could use this broker. Add users, or require client certificates, or set allowInsecure=true.");
    }
    return new ListenerPlan(settings, address, ListenerKeys.context(settings));
  }

  /** Returns the TLS state for one new connection; null if there is to be none. */
  public @Nullable SSLEngine newEngine() {
    if (tls == null) {
      return null;
    }
    SSLEngine engine = tls.createSSLEngine();
    engine.setUseClientMode(false);
    if (settings.clientCertificates() == ListenerSettings.ClientCertificates.REQUIRED) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(
          settings.clientCertificates() == ListenerSettings.ClientCertificates.OPTIONAL);
    }
    return engine;
  }
}
