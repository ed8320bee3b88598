package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.ReceiptSource;
import io.spillway.broker.transaction.UnitOfWork;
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
      long id, boolean transacted, UnitOfWork work, long prefetched, long movedAtMillis) {}

  /** What one remote consumer has prefetched of one queue, and could be asked to give back. */
  record Prefetch(long sessionId, long messages, long ageMillis, ReceiptSource receipts) {}

  /** An open connection and its sessions. */
  record Connection(ConnectionInfo info, List<Session> sessions) {}

  List<Connection> connections();

  /** Closes a connection as if it had been lost, and tells whether there was one of this id. */
  boolean evict(long connectionId);

  List<Prefetch> prefetchesOf(MessageQueue queue);

  /** Takes back what remote consumers have prefetched, waiting only briefly for it. */
  void recallPrefetched(long queueId);
}
