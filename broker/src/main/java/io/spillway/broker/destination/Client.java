package io.spillway.broker.destination;

import io.spillway.link.MigrationClient;
import org.jspecify.annotations.Nullable;

/** The connection that is sending or consuming. */
public record Client(long connectionId, @Nullable String clientId, User user) {
  /** Tells whether its messages have been routed already, as {@link MigrationClient} explains. */
  boolean isMigration() {
    return MigrationClient.hasId(clientId);
  }
}
