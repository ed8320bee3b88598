package io.spillway.protocol.spillway;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;

/**
 * One session's acknowledgements that its client does not wait for. Owned by the session's
 * executor.
 */
final class AutomaticAcknowledgements {
  private final ClientSocket socket;
  private Completion last = Completion.DONE;

  AutomaticAcknowledgements(ClientSocket socket) {
    this.socket = socket;
  }

  void add(Completion acknowledgement) {
    if (!acknowledgement.equals(Completion.DONE)) {
      last = acknowledgement;
    }
  }

  /**
   * Puts them in the journal file, with no sync. That is done before each fetch and before a close,
   * so a server that is killed forgets few of them, at the cost of one write for a batch.
   */
  void write() {
    Completion acknowledgement = last;
    last = Completion.DONE;
    try {
      acknowledgement.awaitWritten();
    } catch (BrokerException e) {
      failed(e);
    }
  }

  /** Logs a failure, since the client hears nothing of it. */
  void failed(BrokerException failure) {
    socket.warn(
        "Messages may come again, since the broker could not record what became of them at",
        failure);
  }
}
