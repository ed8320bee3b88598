package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.broker.transaction.TransactionStats;
import java.util.List;

/** What administration needs of a broker's connections. */
public interface Clients {
  /** A session, with what it holds outside any XA branch. */
  record Session(long id, boolean transacted, TransactionStats stats) {}

  /** An open connection and its sessions. */
  record Connection(ConnectionInfo info, List<Session> sessions) {}

  List<Connection> connections();

  /** Closes a connection as if it had been lost, and tells whether there was one of this id. */
  boolean evict(long connectionId);

  /** Takes back what remote consumers have prefetched, waiting only briefly for it. */
  void recallPrefetched(long queueId);
}
