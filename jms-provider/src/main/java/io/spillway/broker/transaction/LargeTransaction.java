package io.spillway.broker.transaction;

import io.spillway.broker.queue.GroupOwner;
import io.spillway.broker.queue.Home;
import io.spillway.broker.queue.Load;
import io.spillway.broker.queue.MessagePointer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Pointers;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.Retries;
import io.spillway.broker.queue.Storage;
import io.spillway.broker.queue.Taken;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.RollbackCommand;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.TransactionIndex;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Large-transaction indirection. Past a threshold, what a transaction has sent and received moves
 * to disk, as contiguous runs of records under its id. Memory keeps only a tally for each queue,
 * and the commit stores one pointer. A prepared XA branch takes this form too, whatever its size.
 * Guarded by its unit of work.
 */
final class LargeTransaction {
  /** The disk that even the smallest takes: its records, and a page of its tree with a backup. */
  static final int LEAST_DISK_BYTES = 9 << 10;

  private static final int ROWS_PER_READ = 1024;

  private final Storage storage;
  private final long id;
  private final Map<MessageQueue, Tally> tallies = new LinkedHashMap<>();
  private final Set<Home> stores = EnumSet.noneOf(Home.class);
  private long nextPlace;

  /** The key that a rollback has reached in each store, for the first queue that has a tally. */
  private final Map<Home, Long> releasedTo = new EnumMap<>(Home.class);

  /** What the transaction has done to one queue. */
  private static final class Tally {
    final Map<Home, Load> added = new TreeMap<>();
    final Set<GroupOwner> groupOwners = new HashSet<>();
    Load held = Load.NONE;
  }

  LargeTransaction(Storage storage, long id) {
    this.storage = storage;
    this.id = id;
  }

  /** Counts what the stores hold for a branch that was prepared before a restart. */
  static LargeTransaction restore(Storage storage, long id) {
    var transaction = new LargeTransaction(storage, id);
    storage
        .openStores()
        .forEach(
            (home, store) -> {
              List<TransactionIndex.Row> rows =
                  store.transactionRows(id, 0, false, 0, ROWS_PER_READ);
              while (!rows.isEmpty()) {
                rows.forEach(row -> transaction.count(home, row));
                TransactionIndex.Row last = rows.get(rows.size() - 1);
                rows =
                    store.transactionRows(
                        id, last.queueId(), last.held(), last.entry().key() + 1, ROWS_PER_READ);
              }
            });
    return transaction;
  }

  /** Tells its queues, and an operator, what a restored branch has sent and holds. */
  void announce(Holdings holdings) {
    long now = storage.now();
    tallies.forEach(
        (queue, tally) -> {
          queue.inFlight().restore(tally.held);
          holdings.received(queue.id(), tally.held.count(), now);
          tally.added.values().forEach(load -> holdings.sentTo(queue.id(), load.count()));
        });
    holdings.sent(nextPlace, now);
  }

  private void count(Home home, TransactionIndex.Row row) {
    stores.add(home);
    if (!row.held()) {
      nextPlace = Math.max(nextPlace, MessageKey.sequence(row.entry().key()) + 1);
    }
    MessageQueue queue = storage.monitor().queues().get(row.queueId());
    if (queue != null) {
      Tally tally = tally(queue, home, row.held(), Load.ofOne(row.entry().size()));
      if (row.held()) {
        queue.inFlight().restoreHold(home, row.entry(), tally.groupOwners);
      }
    }
  }

  private Tally tally(MessageQueue queue, Home home, boolean held, Load load) {
    Tally tally = tallies.computeIfAbsent(queue, key -> new Tally());
    if (held) {
      tally.held = tally.held.plus(load);
    } else {
      tally.added.merge(home, load, Load::plus);
    }
    return tally;
  }

  long id() {
    return id;
  }

  int queueCount() {
    return tallies.size();
  }

  /** Returns how many of a send's queues have no tally yet. */
  int newQueuesOf(Routed send) {
    int count = 0;
    for (Home store : Home.STORES) {
      for (MessageQueue queue : send.queuesIn(store)) {
        count += tallies.containsKey(queue) ? 0 : 1;
      }
    }
    return count;
  }

  /** Writes sent messages to disk as one run, where no reader of their queues can see them. */
  void add(List<Routed> sends) {
    long firstPlace = nextPlace;
    nextPlace += sends.size();
    for (Home store : Home.STORES) {
      List<Command> commands = new ArrayList<>();
      for (int i = 0; i < sends.size(); i++) {
        Routed send = sends.get(i);
        List<MessageQueue> queues = send.queuesIn(store);
        if (!queues.isEmpty()) {
          send.defineQueuesIn(store);
          commands.add(send.toAdd(firstPlace + i, id, queues));
          queues.forEach(queue -> tally(queue, store, false, Load.ofOne(send.message().size())));
        }
      }
      submit(store, commands);
    }
  }

  /**
   * Marks received messages as this transaction's on disk, and lets memory forget them. If it
   * throws, each is still held in one place or the other.
   */
  void hold(Receipts receipts) {
    for (Home store : Home.STORES) {
      List<Receipt> some = receipts.belongingIn(store);
      submit(store, some.stream().map(receipt -> toHold(receipt, store)).toList());
      receipts.removeBelongingIn(store);
      for (Receipt receipt : some) {
        MessageQueue queue = receipt.queue();
        Set<GroupOwner> owners = tally(queue, store, true, Load.ofOne(receipt.size())).groupOwners;
        if (receipt instanceof Taken taken) {
          queue.inFlight().heldOnDisk(taken, owners);
        } else {
          new Pointers(queue).heldOnDisk((MessagePointer) receipt, owners);
        }
      }
    }
  }

  private Command toHold(Receipt receipt, Home store) {
    receipt.queue().defineIn(store);
    return receipt instanceof Taken taken && taken.home() == Home.MEMORY
        ? taken.entry().toAdd(taken.queue().id(), -id)
        : new HoldMessageCommand(id, receipt.queue().id(), receipt.key());
  }

  /** Stops holding one message, and returns it; null if this transaction does not hold it. */
  @Nullable MessagePointer takeBack(Delivery delivery) {
    MessageQueue queue = storage.monitor().queues().get(delivery.queueId());
    for (Home home : stores) {
      IndexEntry entry = storage.store(home).entry(delivery.queueId(), delivery.key()).orElse(null);
      if (queue != null && entry != null && entry.gate() == -id) {
        return takeBack(queue, home, entry);
      }
    }
    return null;
  }

  private MessagePointer takeBack(MessageQueue queue, Home home, IndexEntry entry) {
    var pointers = new Pointers(queue);
    MessagePointer pointer = pointers.repossess(home, List.of(entry)).get(0);
    try {
      // Always logged, or after a crash a later commit would take the message with it.
      submit(
          home, List.of(new ReturnMessageCommand(queue.id(), entry.key(), entry.deliveries(), 0)));
    } catch (RuntimeException e) {
      pointers.heldOnDisk(pointer, new HashSet<>());
      throw e;
    }
    Tally tally = tally(queue, home, true, Load.NONE.minus(Load.ofOne(entry.size())));
    if (tally.held.count() == 0) {
      queue.inFlight().letGo(tally.groupOwners);
    }
    return pointer;
  }

  /** Throws if its non-persistent messages would overtake some that are held up. */
  void checkCanCommit() {
    if (tallies.values().stream().anyMatch(tally -> tally.added.containsKey(Home.SPILL))) {
      storage.monitor().retries().checkNoDeliveryWaits();
    }
  }

  Demand demand() {
    var demand = new Demand();
    tallies.forEach(
        (queue, tally) -> {
          tally.added.values().forEach(load -> demand.add(queue, load));
          demand.remove(queue, tally.held);
        });
    return demand;
  }

  /** Commits with one small record, and any other commands that must share its fate. */
  Completion commit(SpaceReservation reservation, List<Command> alongside) {
    var change =
        new MessageStore.Change() {
          private long firstSequence;

          @Override
          public List<Command> commands() {
            firstSequence = storage.takeNumbers(nextPlace);
            return Stream.concat(
                    Stream.of(new CommitCommand(id, firstSequence, nextPlace)), alongside.stream())
                .toList();
          }

          @Override
          public void takeEffect() {
            fillQueues(firstSequence, reservation);
          }
        };
    return CompoundCommit.completionAt(storage, storage.journal().submit(change));
  }

  /** It may run on any thread that is waiting for a commit of its own, and so must not throw. */
  private void fillQueues(long firstSequence, SpaceReservation reservation) {
    Retries retries = storage.monitor().retries();
    try {
      finishCommit(firstSequence, reservation);
    } catch (RuntimeException e) {
      // What the journal has need not wait for the spill files.
      tallies.forEach(
          (queue, tally) -> {
            Load durable = tally.added.remove(Home.JOURNAL);
            if (durable != null) {
              Runnable fill =
                  () ->
                      queue.committed(
                          id, firstSequence, nextPlace, Map.of(Home.JOURNAL, durable), Load.NONE);
              retries.run(() -> reservation.spend(queue, fill));
            }
          });
      retries.addDelivery(() -> finishCommit(firstSequence, reservation), e);
    }
  }

  /** If it throws, another call carries on. */
  private void finishCommit(long firstSequence, SpaceReservation reservation) {
    if (stores.contains(Home.SPILL)) {
      submit(Home.SPILL, List.of(new CommitCommand(id, firstSequence, nextPlace)));
      stores.remove(Home.SPILL);
    }
    for (Iterator<Map.Entry<MessageQueue, Tally>> each = tallies.entrySet().iterator();
        each.hasNext();
        each.remove()) {
      Map.Entry<MessageQueue, Tally> next = each.next();
      MessageQueue queue = next.getKey();
      Tally tally = next.getValue();
      reservation.spend(
          queue, () -> queue.committed(id, firstSequence, nextPlace, tally.added, tally.held));
      queue.inFlight().letGo(tally.groupOwners);
    }
    reservation.release();
    storage.openStores().values().forEach(MessageStore::tidySoon);
  }

  /**
   * Gives back every held message, in order and a bounded number at a time. If it throws, another
   * call carries on.
   */
  void releaseHeld(GiveBack giveBack) {
    giveBack.run();
    for (Iterator<Map.Entry<MessageQueue, Tally>> each = tallies.entrySet().iterator();
        each.hasNext();
        each.remove()) {
      Map.Entry<MessageQueue, Tally> next = each.next();
      for (Home home : next.getValue().held.count() > 0 ? stores : Set.<Home>of()) {
        releaseHeld(next.getKey(), home, giveBack);
      }
      releasedTo.clear();
      next.getKey().inFlight().letGo(next.getValue().groupOwners);
    }
  }

  private void releaseHeld(MessageQueue queue, Home home, GiveBack giveBack) {
    for (List<IndexEntry> some = nextHeld(queue, home);
        !some.isEmpty() && !queue.isDeleted();
        some = nextHeld(queue, home)) {
      giveBack.add(new Pointers(queue).repossess(home, some));
      releasedTo.put(home, some.get(some.size() - 1).key() + 1);
      giveBack.run();
    }
  }

  private List<IndexEntry> nextHeld(MessageQueue queue, Home home) {
    return storage
        .store(home)
        .transactionRows(id, queue.id(), true, releasedTo.getOrDefault(home, 0L), ROWS_PER_READ)
        .stream()
        .takeWhile(row -> row.queueId() == queue.id())
        .map(TransactionIndex.Row::entry)
        .toList();
  }

  /** Drops what was sent. It may be called again. */
  void rollback() {
    for (Home home : stores) {
      storage.store(home).submit(List.of(new RollbackCommand(id)));
      storage.store(home).tidySoon();
    }
  }

  private void submit(Home store, List<Command> commands) {
    if (!commands.isEmpty()) {
      stores.add(store);
      storage.store(store).submit(commands);
    }
  }
}
