package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;

/**
 * One session's acknowledgements that its client does not wait for. Owned by the session's lane.
 */
final class AutomaticAcknowledgements {
  private final ConnectionHandler handler;
  private Completion last = Completion.DONE;

  AutomaticAcknowledgements(ConnectionHandler handler) {
    this.handler = handler;
  }

  void add(Completion acknowledgement) {
    if (!acknowledgement.equals(Completion.DONE)) {
      last = acknowledgement;
    }
  }

  /**
   * Puts them in the journal file, with no sync. That is done before each fetch and before a close,
   * so a server that is killed forgets few of them, at one write for a batch.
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

  /** The client hears nothing of such a failure, so the log must. */
  void failed(BrokerException failure) {
    handler.warn(
        "Messages may come again, since the broker could not record what became of them at",
        failure);
  }
}
