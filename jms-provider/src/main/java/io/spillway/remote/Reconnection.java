package io.spillway.remote;

import io.spillway.config.Endpoint;
import io.spillway.config.NetworkSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.Uninterruptibly;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Tries the brokers of a failover list in rounds, with growing pauses, until one accepts. */
record Reconnection(EndpointOrder endpoints, NetworkSettings settings, RemoteLink.Opener opener) {

  /** The connection that needs a broker. */
  interface Caller {
    void onLoss(RemoteLink link, BrokerException why);

    /** Restores the connection's state on a new link and starts to use it, or throws. */
    default void activate(RemoteLink link) {}

    /** Waits between two rounds, and tells whether to go on. */
    default boolean pause(long nanos) {
      synchronized (this) {
        Uninterruptibly.await(this, () -> false, nanos);
      }
      return !Thread.currentThread().isInterrupted();
    }
  }

  /** Replaces a link that has been lost. */
  void reconnect(Caller caller) {
    run(caller, settings.maxReconnectAttempts(), Uninterruptibly.FOREVER);
  }

  /** Opens a connection's first link. */
  RemoteLink connect(Caller caller) {
    return run(caller, settings.startupAttempts(), settings.startupTimeout().toNanos());
  }

  /** Returns once a link is active. A permanent refusal, such as a bad login, ends it at once. */
  private RemoteLink run(Caller caller, long maxRounds, long timeoutNanos) {
    long started = System.nanoTime();
    long pauseNanos = settings.initialReconnectDelay().toNanos();
    Map<Endpoint, String> problems = new LinkedHashMap<>();
    for (long round = 1; round <= maxRounds; round++) {
      Deque<Endpoint> order = endpoints.nextRound();
      for (Endpoint endpoint = order.poll(); endpoint != null; endpoint = order.poll()) {
        try {
          return attempt(endpoint, caller);
        } catch (BrokerException e) {
          endpoints.noteLoss(endpoint);
          if (e.getCause() instanceof Referral referral) {
            EndpointOrder.tryNext(order, referral.leader());
            pauseNanos = Math.min(pauseNanos, settings.maxElectionDelay().toNanos());
          }
          switch (e.reason()) {
            case UNAVAILABLE, OUTCOME_UNKNOWN, NO_ROOM ->
                problems.put(endpoint, String.valueOf(e.getMessage()));
            default -> throw e;
          }
        }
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

  private RemoteLink attempt(Endpoint endpoint, Caller caller) {
    RemoteLink link =
        opener.open(
            endpoint,
            (lost, why) -> {
              endpoints.noteLoss(endpoint);
              caller.onLoss(lost, why);
            });
    if (link.transport().loginReply().clustered()) {
      endpoints.noteLeader(endpoint);
    }
    try {
      caller.activate(link);
      return link;
    } catch (BrokerException e) {
      link.abandon();
      throw e;
    }
  }
}
