package io.spillway.broker;

import io.spillway.broker.destination.Definition;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.QueueFactory;
import io.spillway.broker.queue.LastValueMark;
import io.spillway.broker.queue.LastValues;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StoreRef;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.store.MessageStore;
import io.spillway.store.StoredQueue;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.RollbackCommand;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a broker's queues, subscriptions and prepared branches again from what its stores hold. */
final class BrokerRecovery {

  private final Storage storage;
  private final QueueFactory factory;
  private final Destinations destinations;
  private final Map<Long, Definition.Branch> branches = new LinkedHashMap<>();
  private final Map<StoredQueue, LastValueMark> marks = new LinkedHashMap<>();
  private final Map<Class<?>, MessageQueue> hidden = new HashMap<>();

  BrokerRecovery(Storage storage, QueueFactory factory, Destinations destinations) {
    this.storage = storage;
    this.factory = factory;
    this.destinations = destinations;
  }

  /** Brings back every queue, and undoes the transactions that were open and not prepared. */
  void restoreQueues() {
    Map<StoreRef, List<StoredQueue>> found = new LinkedHashMap<>();
    storage.openStores().forEach((ref, store) -> found.put(ref, store.queues()));
    found.values().forEach(definitions -> definitions.forEach(this::noteBranch));
    storage.openStores().values().forEach(this::rollBackOpenTransactions);
    found.forEach((store, definitions) -> definitions.forEach(stored -> restore(store, stored)));
  }

  /** Returns one of the broker's own queues, which is new unless a store knew it. */
  MessageQueue hidden(Definition definition) {
    return hidden.computeIfAbsent(
        definition.getClass(), kind -> factory.hidden(storage.allocateSequences(1), definition));
  }

  void restoreBranches(XaBranches into) {
    branches.forEach(into::restore);
    marks.forEach(this::restoreMark);
    for (MessageQueue queue : destinations.registry().all()) {
      LastValues lastValues = queue.lastValues();
      if (lastValues != null) {
        lastValues.recover();
      }
    }
  }

  private void restoreMark(StoredQueue stored, LastValueMark mark) {
    MessageQueue queue = destinations.registry().find(mark.queueId());
    LastValues lastValues = queue == null ? null : queue.lastValues();
    if (lastValues == null || !lastValues.restore(stored, mark)) {
      storage.log().commit(List.of(new DeleteCommand(stored.id())));
    }
  }

  private void noteBranch(StoredQueue stored) {
    if (Definition.decode(stored.definition()) instanceof Definition.Branch branch) {
      branches.put(stored.id(), branch);
    }
  }

  private void rollBackOpenTransactions(MessageStore store) {
    for (long id : store.openTransactionIds()) {
      Definition.Branch branch = branches.get(id);
      if (branch == null || branch.heuristicCode() != 0) {
        store.submit(List.of(new RollbackCommand(id)));
      }
    }
    store.finishCleanup();
  }

  private void restore(StoreRef store, StoredQueue stored) {
    Definition definition = Definition.decode(stored.definition());
    if (definition instanceof Definition.Branch) {
      return;
    }
    if (definition instanceof Definition.LastValues lastValues) {
      marks.put(stored, lastValues.mark());
      return;
    }
    MessageQueue queue = destinations.registry().find(stored.id());
    queue = queue != null ? queue : make(stored.id(), definition);
    // The spill files of a queue's former I/O manager have nothing of it but its definition.
    if (queue != null && storage.ref(store.tier(), queue.manager()).equals(store)) {
      queue.restore(store.tier(), stored);
    } else {
      storage.log(store).commit(List.of(new DeleteCommand(stored.id())));
    }
  }

  /** Returns null for what went with its connection. */
  private @Nullable MessageQueue make(long id, Definition definition) {
    if (definition instanceof Definition.Queue queue) {
      return destinations.restore(id, queue);
    }
    if (definition instanceof Definition.Subscription subscription
        && !subscription.topic().isTemporary()) {
      return destinations.restore(id, subscription);
    }
    if (definition instanceof Definition.DuplicateIds
        || definition instanceof Definition.SessionLedger
        || definition instanceof Definition.Jobs) {
      return hidden.computeIfAbsent(definition.getClass(), kind -> factory.hidden(id, definition));
    }
    return null;
  }
}
