package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.broker.transaction.TransactionStats;
import java.util.List;

/** What administration needs of a broker's connections. */
public interface Clients {
  /**
   * What a session holds outside any XA branch, or what one of its assigned consumers holds.
   *
   * @param prefetched how many of those messages its application has not had yet
   * @param movedAtMillis when it last settled some of them and kept the rest; 0 if never
   */
  record Session(
      long id, boolean transacted, TransactionStats stats, long prefetched, long movedAtMillis) {}

  /** An open connection and its sessions. */
  record Connection(ConnectionInfo info, List<Session> sessions) {}

  List<Connection> connections();

  /** Closes a connection as if it had been lost, and tells whether there was one of this id. */
  boolean evict(long connectionId);

  /** Takes back what remote consumers have prefetched, waiting only briefly for it. */
  void recallPrefetched(long queueId);
}
