package io.spillway.config;

import java.time.Duration;

/**
 * How one factory reaches a remote broker. {@link Setting} says what each means, and {@link
 * SocketSettings} has those that can differ within a failover list.
 *
 * @param startupTimeout bounds the search for a new connection's first broker
 * @param maxElectionDelay the longest pause while a server says that a broker is about to appear
 */
public record NetworkSettings(
    int prefetch,
    long maxReconnectAttempts,
    long startupAttempts,
    Duration startupTimeout,
    Duration initialReconnectDelay,
    double reconnectMultiplier,
    Duration maxReconnectDelay,
    Duration maxElectionDelay,
    Duration failoverTimeout,
    boolean randomize) {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** As in ActiveMQ Classic, so that a count of attempts rides out as long an outage as there. */
  private static final Duration LONGEST_PAUSE_OF_LIMITED_ATTEMPTS = Duration.ofSeconds(30);

  private static final Duration LONGEST_PAUSE_IN_ELECTION = Duration.ofMillis(100);
  private static final Duration NO_TIMEOUT = Duration.ofDays(3650);

  public static NetworkSettings of(BrokerUrl url) {
    Settings given = url.settings();
    long attempts = (long) given.valueOf(Setting.MAX_RECONNECT_ATTEMPTS);
    long startupAttempts = url.failover() ? attempts : 1;
    Duration failoverTimeout = (Duration) given.valueOf(Setting.FAILOVER_TIMEOUT);
    Duration startupTimeout = failoverTimeout;
    if (given.given(Setting.STARTUP_MAX_RECONNECT_ATTEMPTS) instanceof Long asked) {
      startupAttempts = asked;
      // A default must not cut short the attempts that were asked for.
      startupTimeout = given.given(Setting.FAILOVER_TIMEOUT) == null ? NO_TIMEOUT : failoverTimeout;
    }
    Duration first = (Duration) given.valueOf(Setting.INITIAL_RECONNECT_DELAY);
    // Where attempts are counted, quicker ones would give up sooner.
    boolean unlimited = Math.min(attempts, startupAttempts) == Long.MAX_VALUE;
    Duration longest = unlimited ? LONGEST_PAUSE : LONGEST_PAUSE_OF_LIMITED_ATTEMPTS;
    Duration inElection = unlimited ? LONGEST_PAUSE_IN_ELECTION : longest;
    if (given.given(Setting.MAX_RECONNECT_DELAY) instanceof Duration asked) {
      longest = asked;
      inElection = asked;
    }
    return new NetworkSettings(
        given.intOf(Setting.PREFETCH),
        attempts,
        Math.max(1, startupAttempts),
        startupTimeout,
        first,
        (double) given.valueOf(Setting.RECONNECT_MULTIPLIER),
        longest.compareTo(first) < 0 ? first : longest,
        inElection.compareTo(first) < 0 ? first : inElection,
        failoverTimeout,
        (boolean) given.valueOf(Setting.RANDOMIZE));
  }
}
