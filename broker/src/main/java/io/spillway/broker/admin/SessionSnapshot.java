package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.queue.ReceiptSource;
import io.spillway.broker.transaction.TransactionStats;
import io.spillway.broker.transaction.UnitOfWork;
import io.spillway.broker.transaction.XaBranch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The connections and unsettled work of a broker at one moment, taken once for a whole request. It
 * waits for no session or transaction.
 */
final class SessionSnapshot {
  private final List<ConnectionInfo> connections = new ArrayList<>();
  private final Map<Long, ConnectionInfo> bySession = new HashMap<>();
  private final List<TransactionInfo> transactions = new ArrayList<>();
  private final Map<Long, List<OpenWork>> byQueue = new HashMap<>();

  /**
   * What one open transaction or session has sent to a queue, and received from it.
   *
   * @param holder what to call the transaction in the middle of a sentence
   * @param prefetched how many of those received are in a prefetch that cannot be recalled
   */
  record OpenWork(
      TransactionInfo transaction,
      String holder,
      long sent,
      long received,
      long prefetched,
      ReceiptSource receipts) {}

  SessionSnapshot(List<Clients.Connection> open, Collection<XaBranch> branches, long now) {
    for (Clients.Connection connection : open) {
      connections.add(connection.info());
      connection.sessions().forEach(session -> add(connection.info(), session, now));
    }
    for (XaBranch branch : branches) {
      TransactionInfo info = branch.describe(now);
      if (info != null) {
        String kind = info.state() == TransactionInfo.State.XA_PREPARED ? "prepared " : "";
        add(info, kind + "XA branch " + info.id(), branch.work(), 0);
      }
    }
    connections.sort(Comparator.comparingLong(ConnectionInfo::id));
    transactions.sort(Comparator.comparingLong(TransactionInfo::ageMillis).reversed());
  }

  private void add(ConnectionInfo connection, Clients.Session session, long now) {
    bySession.put(session.id(), connection);
    TransactionStats stats = session.work().stats();
    if (!stats.isEmpty()) {
      boolean transacted = session.transacted();
      var info =
          new TransactionInfo(
              Long.toString(session.id()),
              transacted ? TransactionInfo.State.LOCAL : TransactionInfo.State.UNACKNOWLEDGED,
              connection.id(),
              connection.user(),
              stats.total().sent(),
              stats.total().received(),
              Math.max(0, now - Math.max(stats.sinceMillis(), session.movedAtMillis())));
      String kind = transacted ? "transaction " : "session ";
      add(
          info,
          kind + session.id() + " on " + Phrases.connection(connection),
          session.work(),
          session.prefetched());
    }
  }

  private void add(TransactionInfo transaction, String holder, UnitOfWork work, long prefetched) {
    transactions.add(transaction);
    for (TransactionStats.Count count : work.stats().byQueue()) {
      if (!count.isEmpty()) {
        byQueue
            .computeIfAbsent(count.queueId(), id -> new ArrayList<>())
            .add(
                new OpenWork(
                    transaction,
                    holder,
                    count.sent(),
                    count.received(),
                    Math.min(prefetched, count.received()),
                    work));
      }
    }
  }

  List<ConnectionInfo> connections() {
    return List.copyOf(connections);
  }

  /** Returns the oldest first. */
  List<TransactionInfo> transactions() {
    return List.copyOf(transactions);
  }

  /** Returns null for a session that has been opened or closed just now. */
  @Nullable ConnectionInfo connectionOf(long sessionId) {
    return bySession.get(sessionId);
  }

  /** Returns the oldest first. */
  List<OpenWork> openWorkIn(long queueId) {
    return byQueue.getOrDefault(queueId, List.of()).stream()
        .sorted(Comparator.comparingLong(work -> -work.transaction().ageMillis()))
        .toList();
  }
}
