package io.spillway.remote;

import io.spillway.config.Endpoint;
import io.spillway.config.NetworkSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.Uninterruptibly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Tries the brokers of a failover list in rounds, with growing pauses, until one accepts. */
final class Reconnection {
  private final List<Endpoint> endpoints;
  private final RemoteLink.Opener opener;
  private final NetworkSettings settings;

  /** The connection that needs a broker. */
  interface Caller {
    void onLoss(RemoteLink link, BrokerException why);

    /** Restores the connection's state on a new link and starts to use it, or throws. */
    void activate(RemoteLink link);

    /** Waits between two rounds, and tells whether to go on. */
    boolean pause(long nanos);
  }

  Reconnection(List<Endpoint> endpoints, NetworkSettings settings, RemoteLink.Opener opener) {
    this.endpoints = endpoints;
    this.settings = settings;
    this.opener = opener;
  }

  Duration failoverTimeout() {
    return settings.failoverTimeout();
  }

  /** Replaces a link that has been lost. */
  void reconnect(Caller caller) {
    run(caller, settings.maxReconnectAttempts(), Uninterruptibly.FOREVER);
  }

  /** Opens a connection's first link. */
  void connect(Caller caller) {
    run(caller, settings.startupAttempts(), settings.startupTimeout().toNanos());
  }

  /** Returns once a link is active. A permanent refusal, such as a bad login, ends it at once. */
  private void run(Caller caller, long maxRounds, long timeoutNanos) {
    long started = System.nanoTime();
    long pauseNanos = settings.initialReconnectDelay().toNanos();
    Map<Endpoint, String> problems = new LinkedHashMap<>();
    for (long round = 1; round <= maxRounds; round++) {
      List<Endpoint> order = new ArrayList<>(endpoints);
      if (settings.randomize()) {
        Collections.shuffle(order);
      }
      for (Endpoint endpoint : order) {
        String problem = attempt(endpoint, caller);
        if (problem == null) {
          return;
        }
        problems.put(endpoint, problem);
      }
      long leftNanos = timeoutNanos - (System.nanoTime() - started);
      // Pauses differ, so that the clients of a broker that has died do not all return at once.
      long nanos = ThreadLocalRandom.current().nextLong(pauseNanos, pauseNanos + pauseNanos / 2);
      if (round == maxRounds || leftNanos <= 0 || !caller.pause(Math.min(nanos, leftNanos))) {
        break;
      }
      pauseNanos =
          Math.min(
              (long) (pauseNanos * settings.reconnectMultiplier()),
              settings.maxReconnectDelay().toNanos());
    }
    throw new BrokerException(
        BrokerException.Reason.UNAVAILABLE,
        "No broker of "
            + endpoints
            + " could be reached within failoverTimeout and maxReconnectAttempts (for a new connection, startupMaxReconnectAttempts). "
            + String.join(" ", problems.values()));
  }

  /** Returns null on success, or a description of a failure that is worth retrying. */
  private @Nullable String attempt(Endpoint endpoint, Caller caller) {
    RemoteLink link = null;
    try {
      link = opener.open(endpoint, caller::onLoss);
      caller.activate(link);
      return null;
    } catch (BrokerException e) {
      if (link != null) {
        link.abandon();
      }
      return switch (e.reason()) {
        case UNAVAILABLE, OUTCOME_UNKNOWN, NO_ROOM -> String.valueOf(e.getMessage());
        default -> throw e;
      };
    }
  }
}
