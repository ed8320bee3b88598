package io.spillway.protocol.spillway;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds a listener's connections by the names that their clients give. Safe for several threads.
 */
final class ConnectionRegistry {
  /** Lets a client that reconnects tell whether the listener has been restarted meanwhile. */
  private final UUID runId = UUID.randomUUID();

  private final Map<UUID, ServedConnection> byToken = new ConcurrentHashMap<>();

  /** Connections whose socket has closed, and whose client id the broker has yet to free. */
  private final Map<String, ServedConnection> closingByClientId = new ConcurrentHashMap<>();

  UUID runId() {
    return runId;
  }

  /** Registers a connection and returns null, or returns the one that has its token already. */
  @Nullable ServedConnection register(UUID token, ServedConnection connection) {
    return byToken.putIfAbsent(token, connection);
  }

  @Nullable ServedConnection withToken(UUID token) {
    return byToken.get(token);
  }

  void noteClosing(String clientId, ServedConnection connection) {
    closingByClientId.put(clientId, connection);
  }

  @Nullable ServedConnection closingWith(String clientId) {
    return closingByClientId.get(clientId);
  }

  void remove(UUID token, @Nullable String clientId, ServedConnection connection) {
    byToken.remove(token, connection);
    if (clientId != null) {
      closingByClientId.remove(clientId, connection);
    }
  }
}
