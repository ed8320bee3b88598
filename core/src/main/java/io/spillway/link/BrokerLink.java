package io.spillway.link;

import io.spillway.config.ClientSettings;
import io.spillway.message.Address;

/**
 * One connection to a broker, safe for several threads. Every method here, and on the links that it
 * opens, reports failure as a {@link BrokerException}.
 */
public interface BrokerLink extends AutoCloseable {
  /** Takes the connection's redelivery policy and way of sending, before any session is opened. */
  void configure(ClientSettings settings);

  /** If the link can reconnect, tells an observer whether it is up: now, and at each change. */
  default void observe(LinkObserver observer) {}

  /** Takes a client id, which no other open connection may have. */
  void claimClientId(String clientId);

  /** Tells the broker, for its diagnoses only, that the application has started or stopped it. */
  void setStarted(boolean started);

  SessionLink openSession(SessionLink.Mode mode);

  /**
   * Opens a session that holds messages only until it transfers them to another. The application
   * has not seen those, so they use up no delivery attempt if its process dies.
   */
  default SessionLink openStagingSession() {
    return openSession(SessionLink.Mode.DIRECT);
  }

  /** Creates a temporary destination that lives until it is deleted or this link closes. */
  Address createTemporary(Address.Kind kind);

  void deleteTemporary(Address address);

  /** Deletes the durable subscription of this name and this connection's client id, if any. */
  void unsubscribe(String subscriptionName);

  XaLink xa();

  /** Returns the way to write and read large bodies. Closing this link drops its uploads. */
  BodyLink bodies();

  /** Closes the sessions, deletes the temporary destinations and gives up the client id. */
  @Override
  void close();
}
