package io.spillway.broker;

import io.spillway.broker.transaction.SessionLedger;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SendSequence;
import io.spillway.link.SessionProgress;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;

/** Drops resent messages by an entry of the {@link SessionLedger}. */
final class BrokerSendSequence implements SendSequence {
  private final BrokerConnection connection;
  private final SessionLedger.Entry entry;
  private final SessionProgress earlier;

  // A client may resend its newest messages before the older ones that still want an answer, and
  // then the newest again. So only the numbers from the first on this connection count as seen.
  private long firstNumber = Long.MAX_VALUE;
  private long lastNumber;

  BrokerSendSequence(BrokerConnection connection, SessionLedger.Entry entry) {
    this.connection = connection;
    this.entry = entry;
    this.earlier = entry.progress();
  }

  @Override
  public Completion send(
      HostSession session, Address destination, EncodedMessage message, long number) {
    if (number <= earlier.done()) {
      return resent(number, earlier.failed());
    }
    if (number >= firstNumber && number <= lastNumber) {
      return resent(number, entry.progress().failed());
    }
    var sender = (BrokerSession) session;
    Completion completion =
        Failures.call(
            () ->
                entry.record(
                    number,
                    message.persistent(),
                    ledgerRecord ->
                        sender.sendWithLedgerRecord(destination, message, ledgerRecord)));
    firstNumber = lastNumber == 0 ? number : firstNumber;
    lastNumber = Math.max(lastNumber, number);
    return completion;
  }

  /** The original is durable, or its answer is waiting for the sync ahead of this one's. */
  private static Completion resent(long number, long lastFailed) {
    if (number <= lastFailed) {
      throw new BrokerException(
          BrokerException.Reason.OUTCOME_UNKNOWN,
          "This message had been sent before, and the broker refused it or a later one of its producer's. It may or may not have been stored.");
    }
    return Completion.DONE;
  }

  @Override
  public Completion record(long number) {
    return Failures.call(() -> entry.recordAlone(number));
  }

  @Override
  public boolean wasReached(long number) {
    return number <= earlier.done();
  }

  @Override
  public void close() {
    leave(false);
  }

  /** Ends its use. If the client may reconnect, the ledger goes on remembering it. */
  void leave(boolean mayReconnect) {
    if (connection.forget(this)) {
      Failures.run(() -> entry.leave(mayReconnect));
    }
  }
}
