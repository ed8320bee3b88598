package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import java.util.List;

/**
 * The commonest commit: one persistent message, for queues that have no limit. It is one record in
 * the log, and enters its queues once that is durable. Anything more is a {@link CompoundCommit}.
 */
final class SingleSend implements MessageStore.Change {
  private final Storage storage;
  private final RoutedMessage send;
  private final SessionBudgets.Budget unsynced;
  private long sequence;

  SingleSend(Storage storage, RoutedMessage send, SessionBudgets.Budget unsynced) {
    this.storage = storage;
    this.send = send;
    this.unsynced = unsynced;
  }

  Completion submit() {
    send.defineQueuesIn(StorageTier.JOURNAL);
    return storage.log().commit(this);
  }

  @Override
  public List<Command> commands() {
    sequence = storage.allocateSequences(1);
    return List.of(send.toAdd(sequence, AddMessageCommand.NO_TRANSACTION, send.journalled()));
  }

  @Override
  public void takeEffect() {
    unsynced.add(-send.cost());
    var entry = new QueueEntry(send.keyAt(sequence), send.message(), 0, StorageTier.JOURNAL);
    for (MessageQueue queue : send.journalled()) {
      try {
        queue.enqueue(entry);
      } catch (RuntimeException e) {
        storage.retries().add(() -> queue.enqueue(entry), e);
      }
    }
  }
}
