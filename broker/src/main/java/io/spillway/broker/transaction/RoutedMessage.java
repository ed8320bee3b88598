package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.StorageTier;
import io.spillway.broker.storage.StoreRef;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Target;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A message and the queues that it goes to.
 *
 * @param journalled those for which it is written to the journal, once for them all
 * @param unjournalled those that keep it in memory, or spill it
 */
public record RoutedMessage(
    EncodedMessage message, List<MessageQueue> journalled, List<MessageQueue> unjournalled) {
  public static RoutedMessage of(EncodedMessage message, List<MessageQueue> queues) {
    int durable = 0;
    for (int i = 0; message.persistent() && i < queues.size(); i++) {
      durable += queues.get(i).isDurable() ? 1 : 0;
    }
    if (durable == 0 || durable == queues.size()) {
      return durable == 0
          ? new RoutedMessage(message, List.of(), queues)
          : new RoutedMessage(message, queues, List.of());
    }
    return new RoutedMessage(
        message,
        queues.stream().filter(MessageQueue::isDurable).toList(),
        queues.stream().filter(queue -> !queue.isDurable()).toList());
  }

  /** Returns the retained messages that it is to join, whose queue comes last; null if none. */
  @Nullable RetainedMessages retained() {
    RetainedMessages retained = lastOf(journalled);
    return retained != null ? retained : lastOf(unjournalled);
  }

  private static @Nullable RetainedMessages lastOf(List<MessageQueue> queues) {
    return queues.isEmpty() ? null : queues.get(queues.size() - 1).retained();
  }

  boolean meetsLimit() {
    return anyHasLimit(journalled) || anyHasLimit(unjournalled);
  }

  private static boolean anyHasLimit(List<MessageQueue> queues) {
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).quota().hasLimit()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the queues for which it would be written to a store. */
  List<MessageQueue> queuesIn(StorageTier store) {
    return store == StorageTier.JOURNAL ? journalled : unjournalled;
  }

  /** Returns the queues for which it would be written to one store of that tier. */
  List<MessageQueue> queuesIn(StoreRef store) {
    return store.tier() == StorageTier.JOURNAL
        ? journalled
        : unjournalled.stream().filter(queue -> queue.manager().equals(store.manager())).toList();
  }

  /**
   * Tests the queues from which it may spill to a declared I/O manager. Returns the floor of the
   * first that has no room; null if all have.
   */
  @Nullable DiskFloor firstFullManager(Predicate<MessageQueue> hasRoom) {
    for (int i = 0; i < unjournalled.size(); i++) {
      IoManager manager = unjournalled.get(i).manager();
      if (!manager.isDefault() && !hasRoom.test(unjournalled.get(i))) {
        return manager.floor();
      }
    }
    return null;
  }

  /** Returns the one queue that a message for a queue's address goes to. */
  MessageQueue onlyQueue() {
    return (journalled.isEmpty() ? unjournalled : journalled).get(0);
  }

  int queueCount() {
    return journalled.size() + unjournalled.size();
  }

  /** Returns about how many bytes it takes, in memory or on disk. */
  long cost() {
    return costOf(message, queueCount());
  }

  static long costOf(EncodedMessage message, int queues) {
    return QueueEntry.costOf(message.size()) + 64L * queues;
  }

  /** Returns the command that stores it for some queues. */
  AddMessageCommand toAdd(long sequence, long transactionId, List<MessageQueue> queues) {
    long notBefore = MessageQueue.notBefore(message);
    List<Target> targets = new ArrayList<>(queues.size());
    for (MessageQueue queue : queues) {
      targets.add(new Target(queue.id(), 0, notBefore));
    }
    return new AddMessageCommand(keyAt(sequence), transactionId, targets, message);
  }

  long keyAt(long sequence) {
    return MessageKey.of(message.priority(), sequence);
  }

  void defineQueuesIn(StorageTier store) {
    for (MessageQueue queue : queuesIn(store)) {
      queue.defineIn(store);
    }
  }
}
