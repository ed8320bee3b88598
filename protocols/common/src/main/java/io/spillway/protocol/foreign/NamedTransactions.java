package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.StateAccount;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's open transactions, by its names for them. Each has a session of the broker's to
 * itself. Owned by the client's executor.
 */
public class NamedTransactions {
  private static final int MAX_IDLE = 16;

  private final ClientContext<?> context;
  private final Map<Object, Transaction> open = new HashMap<>();
  private final Deque<HostSession> idle = new ArrayDeque<>(1);

  public NamedTransactions(ClientContext<?> context) {
    this.context = context;
  }

  public final @Nullable Transaction find(Object key) {
    return open.get(key);
  }

  public final Transaction get(Object key) {
    Transaction transaction = open.get(key);
    if (transaction == null) {
      throw new BrokerException(
          Reason.ROLLED_BACK, "Transaction " + key + " has been rolled back, or was never begun.");
    }
    return transaction;
  }

  /** Opens a transaction under a key that none has, and that takes few bytes. */
  public Transaction begin(Object key) {
    HostSession host =
        idle.isEmpty()
            ? context.state().open(StateAccount.SESSION_BYTES, context.link()::openTransaction)
            : idle.pop();
    var transaction = new Transaction(host);
    open.put(key, transaction);
    return transaction;
  }

  /** Forgets a transaction whose session holds no work any more. */
  public final void end(Object key) {
    Transaction transaction = open.remove(key);
    if (transaction != null && idle.size() < MAX_IDLE) {
      idle.push(transaction.host());
    } else if (transaction != null) {
      context.state().release(StateAccount.SESSION_BYTES);
      transaction.host().close();
    }
  }

  /** Commits a transaction, or rolls it back and throws. Only {@link WouldBlock} leaves it open. */
  public final Completion commit(Object key) {
    Transaction transaction = get(key);
    try {
      if (transaction.fault() != null) {
        transaction.host().rollback();
        throw new BrokerException(
            Reason.ROLLED_BACK, "The transaction was rolled back. " + transaction.fault());
      }
      Completion completion = transaction.host().commit(0);
      end(key);
      return completion;
    } catch (BrokerException e) {
      end(key);
      throw e;
    }
  }

  /** Rolls a transaction back, if it is open. */
  public final void rollback(Object key) {
    Transaction transaction = find(key);
    if (transaction != null) {
      transaction.host().rollback();
      end(key);
    }
  }

  public final boolean holdDeliveries() {
    return open.values().stream().anyMatch(Transaction::acknowledges);
  }

  public final void abortWaits() {
    open.values().forEach(transaction -> transaction.host().abortWaits());
    idle.forEach(HostSession::abortWaits);
  }

  public final void releaseAccounts() {
    context.state().release((long) (open.size() + idle.size()) * StateAccount.SESSION_BYTES);
    open.clear();
    idle.clear();
  }
}
