package io.spillway.config;

import java.time.Duration;
import java.util.List;

/** What a network listener runs with. {@link Setting} says what each means. */
public record ListenerSettings(
    String host,
    int port,
    int httpPort,
    List<String> httpHostNames,
    boolean allowInsecure,
    ClientCertificates clientCertificates,
    int maxConnections,
    int maxSessions,
    long networkMemory,
    Duration heartbeatTimeout,
    Duration loginTimeout,
    TlsSettings tls) {
  private static final long MAX_DEFAULT_CONNECTIONS = 10_000;
  private static final long HEAP_BYTES_PER_CONNECTION = 32 * Units.KB;

  /** Whether a TLS listener asks its clients for certificates. */
  public enum ClientCertificates {
    OFF,
    OPTIONAL,
    REQUIRED
  }

  public ListenerSettings {
    if (clientCertificates != ClientCertificates.OFF
        && (tls.keys() == null || tls.trust() == null)) {
      throw new IllegalArgumentException(
          "Setting 'clientCertificates' needs a keyStore, and a trustStore that says which certificates to accept.");
    }
  }

  public static ListenerSettings of(Settings given) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    return new ListenerSettings(
        (String) given.valueOf(Setting.HOST),
        given.intOf(Setting.PORT),
        given.intOf(Setting.HTTP_PORT),
        given.listOf(Setting.HTTP_HOST_NAMES),
        (boolean) given.valueOf(Setting.ALLOW_INSECURE),
        (ClientCertificates) given.valueOf(Setting.CLIENT_CERTIFICATES),
        given.given(Setting.MAX_CONNECTIONS) instanceof Long count
            ? Math.toIntExact(count)
            : (int) Math.min(MAX_DEFAULT_CONNECTIONS, heapBytes / HEAP_BYTES_PER_CONNECTION),
        given.intOf(Setting.MAX_SESSIONS),
        given.given(Setting.NETWORK_MEMORY) instanceof Long bytes ? bytes : heapBytes / 4,
        (Duration) given.valueOf(Setting.HEARTBEAT_TIMEOUT),
        (Duration) given.valueOf(Setting.LOGIN_TIMEOUT),
        TlsSettings.of(given));
  }
}
