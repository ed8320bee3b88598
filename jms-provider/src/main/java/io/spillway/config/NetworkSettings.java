package io.spillway.config;

import java.time.Duration;

/** How one factory reaches a remote broker. {@link Setting} says what each means. */
public record NetworkSettings(
    Duration connectTimeout,
    int prefetch,
    boolean alwaysSyncSend,
    ClientRedelivery redelivery,
    long maxReconnectAttempts,
    Duration initialReconnectDelay,
    Duration maxReconnectDelay,
    Duration failoverTimeout,
    boolean randomize,
    boolean verifyHostName,
    TlsSettings tls) {
  public static NetworkSettings of(Settings given) {
    return new NetworkSettings(
        (Duration) given.valueOf(Setting.CONNECT_TIMEOUT),
        Math.toIntExact((long) given.valueOf(Setting.PREFETCH)),
        (boolean) given.valueOf(Setting.ALWAYS_SYNC_SEND),
        ClientRedelivery.of(given),
        (long) given.valueOf(Setting.MAX_RECONNECT_ATTEMPTS),
        (Duration) given.valueOf(Setting.INITIAL_RECONNECT_DELAY),
        (Duration) given.valueOf(Setting.MAX_RECONNECT_DELAY),
        (Duration) given.valueOf(Setting.FAILOVER_TIMEOUT),
        (boolean) given.valueOf(Setting.RANDOMIZE),
        (boolean) given.valueOf(Setting.VERIFY_HOST_NAME),
        TlsSettings.of(given));
  }
}
