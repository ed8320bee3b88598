package io.spillway.protocol;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Decides whether a client whose socket has closed counts as dead, so that the messages it was
 * given use up a delivery attempt. A socket cannot tell a death from a network fault, but a
 * failover client that is alive reconnects at once. Safe for several threads.
 */
public final class ReconnectGrace {
  private static final long GRACE_MILLIS = 1000;

  private final CompletableFuture<Boolean> dead = new CompletableFuture<>();

  /** Notes that the broker or an operator closed the socket, or that the client has reconnected. */
  public void excuse() {
    dead.complete(false);
  }

  /** Counts the client as dead now, unless it has been excused. */
  public void stopWaiting() {
    dead.complete(true);
  }

  /** Returns whether the client is dead, which is known after a moment if it may reconnect. */
  public CompletableFuture<Boolean> isDead(boolean mayReconnect) {
    if (!mayReconnect) {
      stopWaiting();
    }
    return dead.completeOnTimeout(true, GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }
}
