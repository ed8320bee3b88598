package io.spillway.link;

import io.spillway.admin.BrokerAdmin;
import io.spillway.config.BrokerSettings;
import io.spillway.config.WireProtocol;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A broker as a network listener sees it. No call on it, or on the connections that it opens, waits
 * for room or for another client: such a call returns a future, or throws {@link WouldBlock}. A
 * call may still take a lock or use the disk, and so must not be made on an event loop.
 */
public interface HostBroker {
  BrokerSettings settings();

  /** Returns what tells this broker's data from any other's, across restarts too. */
  String storeId();

  long nowMillis();

  /** Returns about how much heap a selector takes once it is compiled. */
  long heapBytesOf(String selector);

  /**
   * Checks a login. The result is the user, or empty for an anonymous client that is let in.
   *
   * @param clientAddress where the login came from, as HOST:PORT
   */
  CompletableFuture<Optional<Identity>> authenticate(
      @Nullable String user, @Nullable String password, String clientAddress);

  /**
   * Opens a connection for a user who has been authenticated, or with null for nobody.
   *
   * @param evict closes the client's socket for an operator, and waits until the connection ends
   * @param onBrokerClosing is run just before the broker closes the connection
   */
  HostLink connectRemote(
      @Nullable Identity user,
      WireProtocol protocol,
      String clientAddress,
      Runnable evict,
      Runnable onBrokerClosing);

  /** Returns the admin interface with the rights of such a user. Its calls do block. */
  BrokerAdmin adminAs(@Nullable Identity user, String clientAddress);
}
