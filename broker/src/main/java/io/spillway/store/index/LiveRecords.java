package io.spillway.store.index;

import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Decides whether a journal record is still needed, and builds the commands that copy it. */
public final class LiveRecords {
  private LiveRecords() {}

  /**
   * Returns the commands that replace the record at a location, or none if it is garbage already. A
   * record whose transaction has ended but is not cleaned up yet is not copied either, since the
   * copy would outlive the commit record.
   */
  public static List<Command> copyCommands(Catalogue catalogue, Command command, long location) {
    if (command instanceof AddMessageCommand add) {
      return copyMessage(catalogue, add, location);
    }
    if (command instanceof CopyMessageCommand copy) {
      return copyMessage(catalogue, copy.original(), location);
    }
    if (command instanceof DefineCommand define) {
      QueueIndex queue = catalogue.queue(define.id());
      if (queue != null && queue.definitionLocation() == location) {
        return List.of(define, new HorizonCommand(queue.id(), queue.horizon()));
      }
    }
    // Every other command changes an older record, and that record's copy includes the change.
    return List.of();
  }

  private static List<Command> copyMessage(
      Catalogue catalogue, AddMessageCommand add, long location) {
    long key = add.key();
    TransactionIndex open = null;
    if (add.transactionId() != AddMessageCommand.NO_TRANSACTION) {
      open = catalogue.findTransaction(add.transactionId());
      if (open == null) {
        OptionalLong firstSequence = catalogue.firstSequenceOf(add.transactionId());
        if (firstSequence.isEmpty()) {
          return List.of();
        }
        key += firstSequence.getAsLong();
      } else if (open.state() != TransactionIndex.State.OPEN) {
        return List.of();
      }
    }
    List<Target> live = new ArrayList<>();
    for (Target target : add.targets()) {
      IndexEntry entry = find(catalogue, open, target.queueId(), key);
      if (entry != null && entry.location() == location) {
        if (entry.isHeld()
            && catalogue.findOrCreateTransaction(entry.heldBy()).state()
                != TransactionIndex.State.OPEN) {
          return List.of();
        }
        live.add(
            new Target(target.queueId(), entry.deliveries(), entry.notBefore(), entry.heldBy()));
      }
    }
    long transactionId = open == null ? AddMessageCommand.NO_TRANSACTION : open.id();
    return live.isEmpty()
        ? List.of()
        : List.of(
            new CopyMessageCommand(
                new AddMessageCommand(key, transactionId, live, add.message(), add.rest())));
  }

  private static @Nullable IndexEntry find(
      Catalogue catalogue, @Nullable TransactionIndex open, long queueId, long key) {
    if (open != null) {
      return open.findAdded(queueId, key);
    }
    QueueIndex queue = catalogue.queue(queueId);
    return queue == null ? null : queue.find(key);
  }
}
