package io.spillway.link;

import io.spillway.config.ClientRedelivery;
import io.spillway.message.Address;
import java.util.UUID;

/** The broker's end of a connection, with what a listener needs to serve a remote client. */
public interface HostLink extends BrokerLink {
  @Override
  HostSession openSession(SessionLink.Mode mode);

  /**
   * Opens a session whose numbered sends and commits the broker remembers under an id, across lost
   * links and restarts, until the session is closed in order.
   */
  HostSession openSession(SessionLink.Mode mode, UUID ledgerId);

  /** Creates a temporary destination under a name that nobody else can guess. */
  void createTemporary(Address address);

  /**
   * Says where the client is, and how an operator can be rid of it.
   *
   * @param hangUp drops the link, and waits for this to be closed
   */
  void setRemote(String address, Runnable hangUp);

  /** Sets the client's own redelivery policy, for the sessions that are opened from now on. */
  void setRedelivery(ClientRedelivery policy);

  /**
   * Closes a link that has ended through no fault of its client. What that may have seen goes back
   * flagged as redelivered, with no delivery attempt used up.
   */
  void lose();

  /** As {@link #lose} for a client that has died: what it was given uses up an attempt. */
  void closeDead();
}
