package io.spillway.link;

import io.spillway.config.ClientRedelivery;
import io.spillway.message.Address;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The broker's end of a network client's connection. See {@link HostBroker} for the rules. */
public interface HostLink extends BrokerLink {
  @Override
  HostSession openSession(SessionLink.Mode mode);

  /**
   * Opens a session whose numbered sends and commits the broker remembers under an id, across lost
   * connections and restarts, until the session is closed in order.
   */
  HostSession openSession(SessionLink.Mode mode, UUID ledgerId);

  /**
   * Opens a session that stands for one local transaction or XA branch at a time, for a protocol
   * that names a transaction on each call. Operators see its work, and do not count it as a
   * session.
   */
  HostSession openTransaction();

  /**
   * Opens the sequence of this name and this connection's user. If an earlier connection has had
   * it, this waits for a sync.
   */
  SendSequence openSequence(String name);

  /**
   * Returns what resumes a durable subscription as it is; null if there is none.
   *
   * @param global as in {@link ConsumerSpec}
   */
  @Nullable ConsumerSpec findDurable(String subscriptionName, boolean global);

  /** Deletes a durable subscription that {@link #findDurable} would find. */
  void unsubscribe(String subscriptionName, boolean global);

  /** Creates a temporary destination under a name that nobody else can guess. */
  void createTemporary(Address address);

  /**
   * Opens a feed of the temporary destinations to which this client may send. It needs no right to
   * advisories. The caller closes it.
   *
   * @param onChange is run on any thread and under any lock, and must not wait
   */
  TemporaryFeed watchTemporaries(Runnable onChange);

  /** Sets the client's own redelivery policy, for the sessions that are opened from now on. */
  void setRedelivery(ClientRedelivery policy);

  /**
   * Returns an object for one XA call at a time. A prepare or a one-phase commit that throws {@link
   * WouldBlock} must be made again on the same object.
   */
  @Override
  XaLink xa();

  /**
   * Closes a connection that ended through no fault of its client. Messages that the client may
   * have seen go back flagged as redelivered, with no delivery attempt used up.
   */
  void closeLost();

  /** Closes the connection of a client that died. Its delivered messages use up an attempt. */
  void closeDead();
}
