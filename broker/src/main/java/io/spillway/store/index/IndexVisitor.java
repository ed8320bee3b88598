package io.spillway.store.index;

import io.spillway.journal.Position;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.AppendNumberCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommandVisitor;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.RollbackCommand;
import io.spillway.store.command.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies commands to the index. The same code serves live traffic and recovery. */
public final class IndexVisitor implements CommandVisitor {
  private final Catalogue catalogue;
  private boolean replaying = true;
  private long lastNumber;
  private long lastAppend;
  private long lastAppendLocation;

  public IndexVisitor(Catalogue catalogue, long lastNumber) {
    this.catalogue = catalogue;
    this.lastNumber = lastNumber;
  }

  /** Applies the commands of one atomic append, which lies between two journal positions. */
  public void applyAppend(List<Command> commands, long start, long end) {
    long location = start;
    for (int i = 0; i < commands.size(); i++) {
      Command command = commands.get(i);
      command.accept(this, location);
      location = Position.after(location, command.size());
    }
    endAppend(end);
  }

  /** Ends an atomic append that reached a position. */
  public void endAppend(long position) {
    catalogue.usage().extendTo(position);
    catalogue.flushPendingIfLarge();
  }

  /**
   * Ends a replay. Reclaim can copy a queue's definition to after its messages, so the replay has
   * accepted messages for unknown queues. Any queue that is still undefined had been deleted.
   */
  public void endReplay() {
    replaying = false;
    for (QueueIndex queue : List.copyOf(catalogue.queues())) {
      if (queue.definitionLocation() == 0) {
        catalogue.deleteQueue(queue.id());
      }
    }
  }

  /** Returns the greatest sequence or id that any command has used. None may be used again. */
  public long lastNumber() {
    return lastNumber;
  }

  /** Returns the number of the last replicated append, or 0 if there has been none. */
  public long lastAppend() {
    return lastAppend;
  }

  /** Returns where the journal records that number, or 0 if it is known only from a checkpoint. */
  public long lastAppendLocation() {
    return lastAppendLocation;
  }

  @Override
  public void appendNumber(AppendNumberCommand command, long location) {
    lastAppend = command.number();
    lastAppendLocation = location;
  }

  @Override
  public void add(AddMessageCommand command, long location) {
    store(command, location, false);
  }

  @Override
  public void copy(CopyMessageCommand command, long location) {
    store(command.original(), location, true);
  }

  private void store(AddMessageCommand command, long location, boolean mayExist) {
    noteNumber(Math.max(command.transactionId(), MessageKey.sequence(command.key())));
    boolean inTransaction = command.transactionId() != AddMessageCommand.NO_TRANSACTION;
    for (Target target : command.targets()) {
      QueueIndex queue = targetQueue(target.queueId());
      IndexEntry entry = IndexEntry.of(command, target, location);
      if (queue == null) {
        if (mayExist && inTransaction) {
          // The transaction keeps its row for a deleted queue, which must not pin the old segment.
          begin(command.transactionId()).putAdded(target.queueId(), entry);
        }
        continue;
      }
      if (entry.isHeld()) {
        begin(entry.heldBy());
      }
      if (inTransaction) {
        begin(command.transactionId()).putAdded(queue.id(), entry);
      } else if (mayExist && queue.find(entry.key()) != null) {
        queue.replace(entry);
      } else {
        queue.add(entry);
      }
    }
  }

  @Override
  public void remove(RemoveMessageCommand command) {
    QueueIndex queue = catalogue.queue(command.queueId());
    if (queue != null) {
      queue.remove(command.key());
    }
  }

  @Override
  public void returnMessage(ReturnMessageCommand command) {
    QueueIndex queue = catalogue.queue(command.queueId());
    IndexEntry entry = queue == null ? null : queue.find(command.key());
    if (queue != null && entry != null) {
      queue.replace(entry.withState(command.deliveries(), command.notBefore(), 0));
    }
  }

  @Override
  public void hold(HoldMessageCommand command) {
    begin(command.transactionId());
    QueueIndex queue = catalogue.queue(command.queueId());
    IndexEntry entry = queue == null ? null : queue.find(command.key());
    if (queue != null && entry != null) {
      queue.replace(entry.withState(entry.deliveries(), 0, command.transactionId()));
    }
  }

  @Override
  public void commit(CommitCommand command, long location) {
    noteNumber(command.firstSequence() + command.count());
    begin(command.transactionId()).end(TransactionIndex.State.COMMITTED, command.firstSequence());
    if (command.count() > 0) {
      catalogue.recordCommit(command, location);
    }
  }

  @Override
  public void rollback(RollbackCommand command) {
    begin(command.transactionId()).end(TransactionIndex.State.ROLLED_BACK, 0);
  }

  @Override
  public void define(DefineCommand command, long location) {
    noteNumber(command.id());
    catalogue.createQueue(command.id()).define(location, Position.after(location, command.size()));
  }

  @Override
  public void delete(DeleteCommand command) {
    noteNumber(command.id());
    catalogue.deleteQueue(command.id());
  }

  @Override
  public void horizon(HorizonCommand command) {
    noteNumber(command.sequence());
    QueueIndex queue = targetQueue(command.queueId());
    if (queue != null) {
      queue.setHorizon(command.sequence());
    }
  }

  /** Returns a transaction's index, which is created empty if the transaction is new. */
  public TransactionIndex begin(long transactionId) {
    noteNumber(transactionId);
    return catalogue.findOrCreateTransaction(transactionId);
  }

  /** Returns null for a queue that was deleted while a message was on its way there. */
  private @Nullable QueueIndex targetQueue(long queueId) {
    noteNumber(queueId);
    return replaying && !catalogue.isBeingDeleted(queueId)
        ? catalogue.createQueue(queueId)
        : catalogue.queue(queueId);
  }

  private void noteNumber(long number) {
    lastNumber = Math.max(lastNumber, number);
  }
}
