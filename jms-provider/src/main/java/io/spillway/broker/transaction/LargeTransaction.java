package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.queue.GroupOwner;
import io.spillway.broker.queue.Home;
import io.spillway.broker.queue.Load;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueEntry;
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
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Large-transaction indirection. Past a threshold, what a transaction has sent and received moves
 * to disk, as contiguous runs of records under its id. Memory keeps only a tally for each queue,
 * and the commit stores one pointer. A prepared XA branch takes this form too, whatever its size.
 * Guarded by its unit of work.
 */
final class LargeTransaction {
  private static final int ROWS_PER_READ = 1024;
  private static final int BYTES_PER_READ = 1 << 20;

  private final Storage storage;
  private final long id;
  private final Map<MessageQueue, Tally> tallies = new LinkedHashMap<>();
  private final Set<Home> stores = EnumSet.noneOf(Home.class);
  private long nextPlace;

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
      tally(queue, home, row.held(), Load.ofOne(row.entry().size()));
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

  /** Marks received messages as this transaction's on disk, and lets memory forget them. */
  void hold(Collection<Taken> receipts, Receipts source) {
    Map<Home, List<Command>> commands =
        Map.of(Home.JOURNAL, new ArrayList<>(), Home.SPILL, new ArrayList<>());
    for (Taken taken : receipts) {
      QueueEntry entry = taken.entry();
      long queueId = taken.queue().id();
      Home store = entry.home() == Home.JOURNAL ? Home.JOURNAL : Home.SPILL;
      taken.queue().defineIn(store);
      requireNonNull(commands.get(store))
          .add(
              entry.home() == Home.MEMORY
                  ? entry.toAdd(queueId, -id)
                  : new HoldMessageCommand(id, queueId, entry.key()));
    }
    Home.STORES.forEach(store -> submit(store, requireNonNull(commands.get(store))));
    source.clear();
    for (Taken taken : receipts) {
      Tally tally =
          tally(
              taken.queue(),
              taken.entry().home(),
              true,
              Load.ofOne(taken.entry().message().size()));
      taken.queue().inFlight().heldOnDisk(taken, tally.groupOwners);
    }
  }

  /** Takes one held message back into memory; null if this transaction does not hold it. */
  @Nullable Taken takeBack(Delivery delivery) {
    MessageQueue queue = storage.monitor().queues().get(delivery.queueId());
    for (Home home : stores) {
      IndexEntry entry = storage.store(home).entry(delivery.queueId(), delivery.key()).orElse(null);
      if (queue != null && entry != null && entry.gate() == -id) {
        List<Taken> taken = queue.inFlight().repossess(home, List.of(entry));
        submit(
            home,
            List.of(new ReturnMessageCommand(queue.id(), entry.key(), entry.deliveries(), 0)));
        Tally tally = tally(queue, home, true, Load.NONE.minus(Load.ofOne(entry.size())));
        if (tally.held.count() == 0) {
          queue.inFlight().letGo(tally.groupOwners);
        }
        return taken.isEmpty() ? null : taken.get(0);
      }
    }
    return null;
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
            try {
              fillQueues(firstSequence, reservation);
            } catch (RuntimeException e) {
              LoggerFactory.getLogger(LargeTransaction.class)
                  .error(
                      "A committed transaction's messages could not all be made visible before a restart",
                      e);
            }
            reservation.release();
          }
        };
    return CompoundCommit.completionAt(storage, storage.journal().submit(change));
  }

  private void fillQueues(long firstSequence, SpaceReservation reservation) {
    if (stores.contains(Home.SPILL)) {
      submit(Home.SPILL, List.of(new CommitCommand(id, firstSequence, nextPlace)));
    }
    tallies.forEach(
        (queue, tally) ->
            reservation.spend(
                queue,
                () -> queue.committed(id, firstSequence, nextPlace, tally.added, tally.held)));
    tallies.forEach((queue, tally) -> queue.inFlight().letGo(tally.groupOwners));
    storage.openStores().values().forEach(MessageStore::tidySoon);
  }

  /** Hands every held message to an action, in order and a bounded number at a time. */
  void releaseHeld(Consumer<List<Taken>> action) {
    tallies.forEach(
        (queue, tally) -> {
          for (Home home : tally.held.count() > 0 ? stores : Set.<Home>of()) {
            List<IndexEntry> some = heldIn(queue, home, 0);
            while (!some.isEmpty() && !queue.isDeleted()) {
              action.accept(queue.inFlight().repossess(home, some));
              some = heldIn(queue, home, some.get(some.size() - 1).key() + 1);
            }
          }
          tally.held = Load.NONE;
          queue.inFlight().letGo(tally.groupOwners);
        });
  }

  private List<IndexEntry> heldIn(MessageQueue queue, Home home, long fromKey) {
    List<IndexEntry> entries = new ArrayList<>();
    long bytes = 0;
    for (TransactionIndex.Row row :
        storage.store(home).transactionRows(id, queue.id(), true, fromKey, ROWS_PER_READ)) {
      if (row.queueId() != queue.id() || bytes >= BYTES_PER_READ) {
        break;
      }
      entries.add(row.entry());
      bytes += row.entry().size();
    }
    return entries;
  }

  /** Drops what was sent. */
  void rollback() {
    if (stores.contains(Home.SPILL)) {
      submit(Home.SPILL, List.of(new RollbackCommand(id)));
    }
    storage.journal().submit(List.of(new RollbackCommand(id)));
    storage.openStores().values().forEach(MessageStore::tidySoon);
  }

  private void submit(Home store, List<Command> commands) {
    if (!commands.isEmpty()) {
      stores.add(store);
      storage.store(store).submit(commands);
    }
  }
}
