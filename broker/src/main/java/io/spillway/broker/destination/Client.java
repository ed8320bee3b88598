package io.spillway.broker.destination;

import io.spillway.link.MigrationClient;
import org.jspecify.annotations.Nullable;

/** The connection that is sending or consuming. */
public record Client(long connectionId, @Nullable String clientId, User user) {
  /** Returns this client as the holder of a subscription. A global one has no client id. */
  public Client asSubscriber(boolean global) {
    return global ? new Client(connectionId, null, user) : this;
  }

  /** Tells whether its messages have been routed already, as {@link MigrationClient} explains. */
  boolean isMigration() {
    return MigrationClient.hasId(clientId);
  }
}
