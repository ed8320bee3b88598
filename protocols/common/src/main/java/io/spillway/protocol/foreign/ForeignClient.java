package io.spillway.protocol.foreign;

import org.jspecify.annotations.Nullable;

/** A protocol's state for one logged-in client. Owned by the client's executor. */
public interface ForeignClient {
  ClientContext<?> context();

  /** Returns the client id that it holds, if any. Any thread may call it. */
  default @Nullable String clientId() {
    return context().clientId();
  }

  /** Takes no more messages for the client, and waits for no more room, since it has gone. */
  void stop();

  /** Tells whether it matters to any message if the client turns out to be alive and reconnects. */
  default boolean mayResumeWithDeliveries() {
    return false;
  }

  /** Gives back what it had of the budgets, once the broker's connection has closed. */
  void releaseAccounts();
}
