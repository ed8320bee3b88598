package io.spillway.broker.transaction;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import java.io.UncheckedIOException;

/** Work that the journal has been given, and the position at which it ends. */
record Submitted(MessageStore journal, long position) implements Completion {
  @Override
  public void await() {
    try {
      journal.await(position);
    } catch (UncheckedIOException e) {
      throw outcomeUnknown(e);
    }
  }

  @Override
  public void awaitWritten() {
    try {
      journal.awaitWritten(position);
    } catch (UncheckedIOException e) {
      throw outcomeUnknown(e);
    }
  }

  private static BrokerException outcomeUnknown(UncheckedIOException cause) {
    return new BrokerException(
        BrokerException.Reason.OUTCOME_UNKNOWN,
        "It is not known whether this reached the disk. " + cause.getMessage(),
        cause);
  }
}
