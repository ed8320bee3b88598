package io.spillway.protocol.openwire;

import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.protocol.foreign.NamedTransactions;
import io.spillway.protocol.foreign.Transaction;
import io.spillway.protocol.foreign.WaitingLines;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;

/** A client's open transactions, and the commands for the local ones. Owned by its executor. */
final class Transactions extends NamedTransactions {
  private final Login login;

  Transactions(Login login) {
    super(login);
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

  /** Nobody waits for an answer, so a client that there is no room for must be disconnected. */
  @Override
  public Transaction begin(Object key) {
    try {
      return super.begin(key);
    } catch (BrokerException e) {
      login.wire().socket().drop(e, "it could not begin a transaction. " + e.getMessage());
      throw e;
    }
  }

  void handle(Request request, TransactionInfo info) {
    Object key = keyOf(info.getTransactionId());
    Runnable step =
        switch (info.getType()) {
          case TransactionInfo.BEGIN -> () -> onBegin(request, key);
          case TransactionInfo.COMMIT_ONE_PHASE -> () -> request.answer(commit(key));
          case TransactionInfo.ROLLBACK -> () -> onRollback(request, key);
          default -> throw ServedClient.unsupported("that command for a local transaction");
        };
    login.lines().run(key, request, step);
  }

  private void onBegin(Request request, Object key) {
    if (find(key) == null) {
      begin(key);
    }
    request.answer();
  }

  private void onRollback(Request request, Object key) {
    rollback(key);
    request.answer();
  }
}
