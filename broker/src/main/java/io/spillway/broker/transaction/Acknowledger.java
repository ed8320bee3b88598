package io.spillway.broker.transaction;

import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.Completion;
import io.spillway.link.Seen;
import io.spillway.store.command.RemoveMessageCommand;
import java.util.List;

/** Removes acknowledged messages outside any transaction. If it cannot, they go back as seen. */
public final class Acknowledger {
  private final Storage storage;
  private final DeadLetters deadLetters;

  Acknowledger(Storage storage, DeadLetters deadLetters) {
    this.storage = storage;
    this.deadLetters = deadLetters;
  }

  /** Nothing is lost if a crash undoes a removal, so the queue does not wait for its sync. */
  Completion acknowledge(Receipt message) {
    if (message.tier() == StorageTier.SPILL) {
      return acknowledge(List.of(message));
    }
    try {
      Completion removal = Completion.DONE;
      if (message.tier() == StorageTier.JOURNAL) {
        var remove = new RemoveMessageCommand(message.queue().id(), message.key());
        removal = storage.log().commit(List.of(remove));
      }
      message.queue().inFlight().removed(message);
      return removal;
    } catch (RuntimeException e) {
      throw releaseAfter(e, List.of(message));
    }
  }

  public Completion acknowledge(List<? extends Receipt> messages) {
    try {
      return new CompoundCommit(storage, List.of(), messages, SpaceReservation.NONE).submit();
    } catch (RuntimeException e) {
      throw releaseAfter(e, messages);
    }
  }

  private RuntimeException releaseAfter(
      RuntimeException failure, List<? extends Receipt> messages) {
    newRelease(Seen.YES, ClientRedelivery.NONE).add(messages).start();
    return failure;
  }

  /**
   * Gives back messages that their consumer cannot be sent. Each steps aside for a time, so that
   * others pass it, and uses up an attempt, so that it ends as a dead letter with that cause.
   */
  public void passOver(List<? extends Receipt> messages, String cause) {
    newRelease(Seen.YES, DeadLetters.STUCK).because(cause).add(messages).start();
  }

  /** Returns an empty release, for messages that are not acknowledged after all. */
  MessageRelease newRelease(Seen seen, ClientRedelivery policy) {
    return new MessageRelease(storage.retries(), deadLetters, seen, policy);
  }
}
