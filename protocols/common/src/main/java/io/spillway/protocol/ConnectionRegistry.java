package io.spillway.protocol;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds a listener's connections by the names that their clients give. Safe for several threads.
 */
public final class ConnectionRegistry<K, C> {
  /** Lets a client that reconnects tell whether the listener has been restarted meanwhile. */
  private final UUID runId = UUID.randomUUID();

  private final Map<K, C> byToken = new ConcurrentHashMap<>();

  /** Connections whose socket has closed, and whose client id the broker has yet to free. */
  private final Map<String, C> closingByClientId = new ConcurrentHashMap<>();

  public UUID runId() {
    return runId;
  }

  /** Registers a connection and returns null, or returns the one that has its token already. */
  public @Nullable C register(K token, C connection) {
    return byToken.putIfAbsent(token, connection);
  }

  public @Nullable C withToken(K token) {
    return byToken.get(token);
  }

  public void noteClosing(String clientId, C connection) {
    closingByClientId.put(clientId, connection);
  }

  public @Nullable C closingWith(String clientId) {
    return closingByClientId.get(clientId);
  }

  public void remove(K token, @Nullable String clientId, C connection) {
    byToken.remove(token, connection);
    if (clientId != null) {
      closingByClientId.remove(clientId, connection);
    }
  }
}
