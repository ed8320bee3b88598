package io.spillway.server.node;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.broker.Broker;
import io.spillway.config.ClusterMember;
import io.spillway.config.Endpoint;
import io.spillway.link.BrokerAbsence;
import java.util.List;
import java.util.function.Consumer;

/**
 * How a server comes by its broker: by opening its own store, or by being elected. Safe for several
 * threads.
 */
public interface Duty extends AutoCloseable {
  /** The server's part, whose methods are called one at a time. */
  interface Host {
    /** Returns where the main port listens, or throws if any port cannot be had. */
    Endpoint bind();

    void attach(Broker broker);

    /** Hangs up on the broker's clients, before it is closed under them. */
    void detach();

    /** Ends the server, because it cannot go on. */
    void halt(RuntimeException cause);
  }

  /**
   * Returns once there is a broker, or once a node has begun to take part in its cluster.
   *
   * @param announce takes lines for whoever has started the server
   */
  void start(Host host, Consumer<String> announce) throws InterruptedException;

  /** Never blocks. */
  Role role();

  /** Tells why there is no broker. Never blocks. */
  BrokerAbsence absence();

  default boolean isClustered() {
    return false;
  }

  /** Tells whether these, in any order, are its cluster's members now. Never blocks. */
  default boolean hasMembers(List<ClusterMember> members) {
    return false;
  }

  /** Returns the cluster's operations, with every right. */
  default ClusterAdmin cluster() {
    throw new AdminException(
        AdminException.Reason.NOT_FOUND,
        "This server is a single broker, and not a node of a cluster.");
  }

  /** Has another server take over, if one can, while this one's clients are still connected. */
  default void handOver() {}

  @Override
  void close();
}
