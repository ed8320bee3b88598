package io.spillway.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a client opens its socket to one broker. {@link Setting} says what each means. */
public record SocketSettings(
    Duration connectTimeout,
    @Nullable String localAddress,
    int localPort,
    boolean verifyHostName,
    TlsSettings tls) {
  /** Returns the settings for one of a URL's endpoints. */
  public static SocketSettings of(BrokerUrl url, Endpoint endpoint) {
    Settings given = url.settings().with(endpoint.options());
    return new SocketSettings(
        connectTimeoutOf(given),
        given.textOf(Setting.LOCAL_ADDRESS),
        given.intOf(Setting.LOCAL_PORT),
        (boolean) given.valueOf(Setting.VERIFY_HOST_NAME),
        endpoint.tls() ? ClientStores.find(given) : new TlsSettings(null, null));
  }

  public static Duration connectTimeoutOf(Settings given) {
    return (Duration) given.valueOf(Setting.CONNECT_TIMEOUT);
  }
}
