package io.spillway.protocol.openwire;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The connections that have outlasted {@code loginTimeout} with no login. Classic's client logs in
 * only at a connection's first use, which may be hours after it was created. They may take half of
 * {@code maxConnections}, so that they never keep out all who do log in. Guarded by its monitor.
 */
final class UnusedConnections {
  private final int limit;
  private final Set<ClientSocket> oldestFirst = new LinkedHashSet<>();

  UnusedConnections(int maxConnections) {
    this.limit = maxConnections / 2;
  }

  /** Adds one, and closes the oldest if they are then too many. False if none may stay. */
  boolean add(ClientSocket socket) {
    if (limit == 0) {
      return false;
    }
    ClientSocket oldest;
    synchronized (this) {
      oldestFirst.add(socket);
      if (oldestFirst.size() <= limit) {
        return true;
      }
      oldest = oldestFirst.iterator().next();
      oldestFirst.remove(oldest);
    }
    oldest.drop("it has not logged in, and only half of maxConnections may wait to do so");
    return true;
  }

  synchronized void remove(ClientSocket socket) {
    oldestFirst.remove(socket);
  }
}
