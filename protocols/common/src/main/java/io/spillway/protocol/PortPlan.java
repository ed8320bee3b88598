package io.spillway.protocol;

import io.spillway.config.PortSettings;
import io.spillway.config.PortSettings.ClientCertificates;
import io.spillway.config.Printable;
import io.spillway.config.Setting;
import java.net.InetAddress;
import java.net.UnknownHostException;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** One port's settings, checked, with its address resolved and its keys loaded. */
public record PortPlan(PortSettings settings, InetAddress address, @Nullable PortKeys tls) {
  /**
   * Throws {@link IllegalArgumentException} for what cannot work or would not be safe.
   *
   * @param mayBeOpen whether any address will do, even without client certificates
   */
  static PortPlan of(PortSettings settings, boolean mayBeOpen) {
    String hostKey = settings.keyOf(Setting.HOST);
    InetAddress address;
    try {
      address = InetAddress.getByName(settings.host());
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "Setting '%s' cannot be %s: there is no such host."
              .formatted(hostKey, Printable.quote(settings.host())),
          e);
    }
    if (!mayBeOpen) {
      checkIsGuarded(settings, address);
    }
    return new PortPlan(settings, address, ListenerKeys.load(settings));
  }

  /** Refuses a port that other machines could use with no certificate. */
  static void checkIsGuarded(PortSettings settings, InetAddress address) {
    String hostKey = settings.keyOf(Setting.HOST);
    if (!address.isLoopbackAddress()
        && settings.clientCertificates() != ClientCertificates.REQUIRED) {
      throw new IllegalArgumentException(
          "Anybody who can reach %s%s could use this broker. Add users, or require client certificates, or set allowInsecure=true."
              .formatted(
                  address.getHostAddress(), settings.name().isEmpty() ? "" : " (" + hostKey + ")"));
    }
  }

  /** Returns the TLS state for one new connection; null if there is to be none. */
  public @Nullable SSLEngine newEngine() {
    if (tls == null) {
      return null;
    }
    SSLEngine engine = tls.context().createSSLEngine();
    engine.setUseClientMode(false);
    if (settings.clientCertificates() == ClientCertificates.REQUIRED) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(settings.clientCertificates() == ClientCertificates.OPTIONAL);
    }
    return engine;
  }

  /** Tells whether it could not listen while the other does. */
  boolean collidesWith(PortPlan other) {
    return settings.port() != 0
        && settings.port() == other.settings.port()
        && (address.equals(other.address)
            || address.isAnyLocalAddress()
            || other.address.isAnyLocalAddress());
  }
}
