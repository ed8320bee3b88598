package io.spillway.protocol.openwire;

import io.spillway.protocol.foreign.Transaction;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.TransactionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Finds the replayed transactions that may have lost an acknowledgement. After a reconnect a client
 * replays an open transaction's sends, and not its acknowledgements, so a commit could deliver the
 * reply and leave the request in its queue. Nothing marks a replay, but a client numbers all its
 * commands in a row, so whatever is missing leaves a gap. Owned by the client's executor.
 */
final class ReplayGaps {
  private final Transactions transactions;
  private final Consumers consumers;

  /** The transactions that began while the replay may still have been going on. */
  private final Map<Object, Suspect> suspects = new HashMap<>();

  private boolean mayBeReplaying;
  private int lastCommandId;
  private long gaps;

  private static final class Suspect {
    final long gapsAtBegin;
    @Nullable Long session;

    Suspect(long gapsAtBegin) {
      this.gapsAtBegin = gapsAtBegin;
    }
  }

  ReplayGaps(Login login, Transactions transactions, Consumers consumers) {
    this.transactions = transactions;
    this.consumers = consumers;
    this.mayBeReplaying = login.info().isFailoverReconnect();
  }

  /** Looks at a command before it is handled, and dooms the transaction that it would end. */
  void note(Command command) {
    // The failover transport's own commands have no number.
    if ((!mayBeReplaying && suspects.isEmpty()) || command.getCommandId() == 0) {
      return;
    }
    gaps += command.getCommandId() == lastCommandId + 1 ? 0 : 1;
    lastCommandId = command.getCommandId();
    if (command instanceof MessageAck) {
      mayBeReplaying = false;
    } else if (command instanceof ActiveMQMessage message && message.isInTransaction()) {
      Suspect suspect = suspects.get(Transactions.keyOf(message.getTransactionId()));
      if (suspect != null) {
        suspect.session = message.getProducerId().getSessionId();
      }
    } else if (command instanceof TransactionInfo info && info.getTransactionId() != null) {
      note(Transactions.keyOf(info.getTransactionId()), info.getType());
    }
  }

  private void note(Object key, byte type) {
    if (type == TransactionInfo.BEGIN) {
      if (mayBeReplaying && transactions.find(key) == null) {
        suspects.keySet().removeIf(other -> transactions.find(other) == null);
        suspects.put(key, new Suspect(gaps));
      }
      return;
    }
    mayBeReplaying &= type != TransactionInfo.COMMIT_ONE_PHASE; // That is never replayed.
    Suspect suspect = suspects.remove(key);
    Transaction transaction = transactions.find(key);
    if (suspect != null
        && transaction != null
        && transaction.takesWork()
        && gaps > suspect.gapsAtBegin
        && mayHaveReceived(suspect.session)) {
      transaction.doom("Its connection was lost, and with it perhaps an acknowledgement.");
    }
  }

  private boolean mayHaveReceived(@Nullable Long session) {
    return consumers.anyIn(
        other -> session == null || other == session || other == Sessions.CONNECTIONS_OWN);
  }
}
