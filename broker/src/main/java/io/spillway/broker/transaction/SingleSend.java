package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Completion;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.Target;
import io.spillway.store.index.MessageKey;
import java.util.List;

/**
 * The commonest commit: one persistent message, for one queue that has no limit. It is one record
 * in the log, and enters the queue once that is durable. Anything more is a {@link CompoundCommit}.
 */
final class SingleSend implements MessageStore.Change {
  private final Storage storage;
  private final MessageQueue queue;
  private final EncodedMessage message;
  private final SessionBudgets.Budget unsynced;
  private long key;

  SingleSend(
      Storage storage, MessageQueue queue, EncodedMessage message, SessionBudgets.Budget unsynced) {
    this.storage = storage;
    this.queue = queue;
    this.message = message;
    this.unsynced = unsynced;
  }

  Completion submit() {
    storage.log().checkWritable();
    queue.defineIn(StorageTier.JOURNAL);
    Completion completion = storage.log().commit(this);
    unsynced.add(RoutedMessage.costOf(message, 1));
    return completion;
  }

  @Override
  public List<Command> commands() {
    key = MessageKey.of(message.priority(), storage.allocateSequences(1));
    List<Target> target = List.of(new Target(queue.id(), 0, 0));
    return List.of(new AddMessageCommand(key, AddMessageCommand.NO_TRANSACTION, target, message));
  }

  @Override
  public void takeEffect() {
    unsynced.add(-RoutedMessage.costOf(message, 1));
    var entry = new QueueEntry(key, message, 0, StorageTier.JOURNAL);
    try {
      queue.enqueue(entry);
    } catch (RuntimeException e) {
      storage.retries().add(() -> queue.enqueue(entry), e);
    }
  }
}
