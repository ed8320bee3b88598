package io.spillway.protocol;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;

/**
 * One session's acknowledgements that its client does not wait for. Owned by the session's
 * executor.
 */
public final class AutomaticAcknowledgements {
  private final ServedSocket<?> socket;
  private Completion last = Completion.DONE;

  public AutomaticAcknowledgements(ServedSocket<?> socket) {
    this.socket = socket;
  }

  public void add(Completion acknowledgement) {
    if (!acknowledgement.equals(Completion.DONE)) {
      last = acknowledgement;
    }
  }

  /**
   * Puts them in the journal file, with no sync. That is done before each fetch and before a close,
   * so a server that is killed forgets few of them, at the cost of one write for a batch.
   */
  public void write() {
    Completion acknowledgement = last;
    last = Completion.DONE;
    try {
      acknowledgement.awaitWritten();
    } catch (BrokerException e) {
      failed(e);
    }
  }

  /** Logs a failure, since the client hears nothing of it. */
  public void failed(BrokerException failure) {
    socket.warn(
        "Messages may come again, since the broker could not record what became of them at",
        failure);
  }
}
