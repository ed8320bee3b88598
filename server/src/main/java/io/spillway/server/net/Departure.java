package io.spillway.server.net;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a client whose link has ended is taken for dead, so that the messages that it was
 * given use up an attempt. The socket does not tell a death from a cut, but a failover client that
 * is alive comes straight back. Safe for several threads.
 */
final class Departure {
  private static final long GRACE_MILLIS = 1000;

  private final Map<String, ServedConnection> awaitedByClientId;
  private final ServedConnection connection;
  private final CompletableFuture<Boolean> dead = new CompletableFuture<>();
  private volatile @Nullable String clientId;

  Departure(ListenerResources resources, ServedConnection connection) {
    this.awaitedByClientId = resources.awaitedByClientId;
    this.connection = connection;
  }

  void setClientId(String claimed) {
    clientId = claimed;
  }

  /** Notes that the broker or an operator has ended the link, or that its client is back. */
  void excuse() {
    dead.complete(false);
  }

  /** Takes the client for dead, unless it has been excused. */
  void stopWaiting() {
    dead.complete(true);
  }

  /** Returns whether the client is dead, which is known after a moment if it may come back. */
  CompletableFuture<Boolean> verdict(boolean mayComeBack) {
    if (!mayComeBack) {
      stopWaiting();
    }
    String id = clientId;
    if (id != null) {
      awaitedByClientId.put(id, connection);
    }
    return dead.completeOnTimeout(true, GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Called once the broker has let go of the client id. */
  void finish() {
    String id = clientId;
    if (id != null) {
      awaitedByClientId.remove(id, connection);
    }
  }
}
