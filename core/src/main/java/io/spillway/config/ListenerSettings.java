package io.spillway.config;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * What a network listener runs with. {@link Setting} says what each means.
 *
 * @param leaderTimeout after this much silence a cluster's clients look for a new leader; zero
 *     outside a cluster
 */
public record ListenerSettings(
    List<PortSettings> ports,
    List<String> webSocketOrigins,
    int httpPort,
    List<String> httpHostNames,
    Duration httpSessionTimeout,
    boolean allowInsecure,
    int maxConnections,
    int maxSessions,
    long networkMemory,
    Duration heartbeatTimeout,
    Duration loginTimeout,
    Duration leaderTimeout) {
  private static final long MAX_DEFAULT_CONNECTIONS = 10_000;
  private static final long HEAP_BYTES_PER_CONNECTION = 32 * Units.KB;

  public static ListenerSettings of(Settings given) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    return new ListenerSettings(
        PortSettings.allOf(given),
        given.listOf(Setting.WEB_SOCKET_ORIGINS),
        given.intOf(Setting.HTTP_PORT),
        given.listOf(Setting.HTTP_HOST_NAMES),
        (Duration) given.valueOf(Setting.HTTP_SESSION_TIMEOUT),
        (boolean) given.valueOf(Setting.ALLOW_INSECURE),
        given.given(Setting.MAX_CONNECTIONS) instanceof Long count
            ? Math.toIntExact(count)
            : (int) Math.min(MAX_DEFAULT_CONNECTIONS, heapBytes / HEAP_BYTES_PER_CONNECTION),
        given.intOf(Setting.MAX_SESSIONS),
        given.given(Setting.NETWORK_MEMORY) instanceof Long bytes ? bytes : heapBytes / 4,
        (Duration) given.valueOf(Setting.HEARTBEAT_TIMEOUT),
        (Duration) given.valueOf(Setting.LOGIN_TIMEOUT),
        given.given(Setting.CLUSTER_MEMBERS) == null ? Duration.ZERO : leaderTimeout(given));
  }

  /** By three election timeouts, a leader that is silent to all has been replaced. */
  private static Duration leaderTimeout(Settings given) {
    Duration election = (Duration) given.valueOf(Setting.CLUSTER_ELECTION_TIMEOUT);
    Duration heartbeat = (Duration) given.valueOf(Setting.HEARTBEAT_TIMEOUT);
    return Collections.min(List.of(election.multipliedBy(3), heartbeat));
  }

  public boolean isClustered() {
    return !leaderTimeout.isZero();
  }

  /** Returns the port that the plain keys describe, whose address and TLS HTTP has too. */
  public PortSettings main() {
    return ports.get(0);
  }
}
