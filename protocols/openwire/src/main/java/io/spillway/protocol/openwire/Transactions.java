package io.spillway.protocol.openwire;

import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.protocol.StateAccount;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/**
 * A client's open transactions, by their ids, and the commands for the local ones. Each has a
 * session of the broker's to itself. Owned by the client's executor.
 */
final class Transactions {
  private static final int MAX_IDLE = 16;

  private final Login login;
  private final Map<Object, Transaction> open = new HashMap<>();
  private final Deque<HostSession> idle = new ArrayDeque<>(1);

  Transactions(Login login) {
    this.login = login;
  }

  /** Returns what names a transaction here and among the {@link WaitingLines}, in few bytes. */
  static Object keyOf(TransactionId id) {
    if (id instanceof LocalTransactionId local) {
      return local.getValue();
    }
    BranchId branch = id instanceof XATransactionId xid ? BranchId.of(xid) : null;
    return branch != null ? branch : "an invalid Xid";
  }

  @Nullable Transaction find(Object key) {
    return open.get(key);
  }

  Transaction get(Object key) {
    Transaction transaction = open.get(key);
    if (transaction == null) {
      throw new BrokerException(
          Reason.ROLLED_BACK, "Transaction " + key + " has been rolled back, or was never begun.");
    }
    return transaction;
  }

  /** Nobody waits for an answer, so a client that there is no room for must be disconnected. */
  Transaction begin(Object key) {
    HostSession host = idle.poll();
    try {
      host =
          host != null
              ? host
              : login.state().open(StateAccount.SESSION_BYTES, login.link()::openTransaction);
    } catch (BrokerException e) {
      login.wire().socket().drop(e, "it could not begin a transaction. " + e.getMessage());
      throw e;
    }
    var transaction = new Transaction(host);
    open.put(key, transaction);
    return transaction;
  }

  /** Forgets a transaction whose session holds no work any more. */
  void end(Object key) {
    Transaction transaction = open.remove(key);
    if (transaction != null && idle.size() < MAX_IDLE) {
      idle.push(transaction.host);
    } else if (transaction != null) {
      login.state().release(StateAccount.SESSION_BYTES);
      transaction.host.close();
    }
  }

  void handle(Request request, TransactionInfo info) {
    Object key = keyOf(info.getTransactionId());
    Request.Step step =
        switch (info.getType()) {
          case TransactionInfo.BEGIN -> () -> begin(request, key);
          case TransactionInfo.COMMIT_ONE_PHASE -> () -> request.answer(commit(key));
          case TransactionInfo.ROLLBACK -> () -> rollback(request, key);
          default -> throw ServedClient.unsupported("that command for a local transaction");
        };
    login.lines().run(key, request, step);
  }

  private void begin(Request request, Object key) {
    if (find(key) == null) {
      begin(key);
    }
    request.answer();
  }

  private Completion commit(Object key) {
    Transaction transaction = get(key);
    try {
      if (transaction.fault() != null) {
        transaction.host.rollback();
        throw new BrokerException(
            Reason.ROLLED_BACK, "The transaction was rolled back. " + transaction.fault());
      }
      Completion completion = transaction.host.commit(0);
      end(key);
      return completion;
    } catch (BrokerException e) {
      end(key);
      throw e;
    }
  }

  private void rollback(Request request, Object key) {
    Transaction transaction = find(key);
    if (transaction != null) {
      transaction.host.rollback();
      end(key);
    }
    request.answer();
  }

  boolean holdDeliveries() {
    return open.values().stream().anyMatch(Transaction::acknowledges);
  }

  void abortWaits() {
    open.values().forEach(transaction -> transaction.host.abortWaits());
    idle.forEach(HostSession::abortWaits);
  }

  void releaseAccounts() {
    login.state().release((long) (open.size() + idle.size()) * StateAccount.SESSION_BYTES);
    open.clear();
    idle.clear();
  }
}
