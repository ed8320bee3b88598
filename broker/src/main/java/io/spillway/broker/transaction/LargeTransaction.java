package io.spillway.broker.transaction;

import io.spillway.broker.dispatch.GroupOwner;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessagePointer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.broker.storage.StoreRef;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.RollbackCommand;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.TransactionIndex;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Large-transaction indirection. Past a threshold, what a transaction has sent and received moves
 * to disk, as contiguous runs of records under its id. Memory keeps only a tally for each queue,
 * and the commit stores one pointer. A prepared XA branch takes this form too, whatever its size.
 * Guarded by its unit of work.
 */
final class LargeTransaction {
  /** The least disk that a transaction takes: its records, a page of its tree, and its backup. */
  static final int LEAST_DISK_BYTES = 9 << 10;

  private static final int ROWS_PER_READ = 1024;

  private final Storage storage;
  private final long id;
  private final Map<MessageQueue, Tally> tallies = new LinkedHashMap<>();
  private final Set<StoreRef> stores = new LinkedHashSet<>();
  private long nextPlace;

  /** The key that a rollback has reached in each store, for the first queue that has a tally. */
  private final Map<StorageTier, Long> releasedTo = new EnumMap<>(StorageTier.class);

  LargeTransaction(Storage storage, long id) {
    this.storage = storage;
    this.id = id;
  }

  /** Counts what the stores hold for a branch that was prepared before a restart. */
  static LargeTransaction restore(Storage storage, QueueRegistry queues, long id) {
    var transaction = new LargeTransaction(storage, id);
    storage.openStores().forEach((ref, store) -> transaction.countRows(ref, store, queues));
    return transaction;
  }

  private void countRows(StoreRef ref, MessageStore store, QueueRegistry queues) {
    List<TransactionIndex.Row> rows = store.transactionRows(id, 0, false, 0, ROWS_PER_READ);
    while (!rows.isEmpty()) {
      rows.forEach(row -> count(ref, row, queues.find(row.queueId())));
      TransactionIndex.Row last = rows.get(rows.size() - 1);
      long nextKey = last.entry().key() + 1;
      rows = store.transactionRows(id, last.queueId(), last.held(), nextKey, ROWS_PER_READ);
    }
  }

  /** Tells its queues, and an operator, what a restored branch has sent and holds. */
  void announce(TransactionStats stats) {
    long now = storage.now();
    tallies.forEach(
        (queue, tally) -> {
          queue.inFlight().restore(tally.held());
          stats.received(queue.id(), tally.held().count(), now);
          tally.added().values().forEach(load -> stats.sentTo(queue.id(), load.count()));
        });
    stats.sent(nextPlace, now);
  }

  private void count(StoreRef store, TransactionIndex.Row row, @Nullable MessageQueue queue) {
    StorageTier tier = store.tier();
    stores.add(store);
    if (!row.held()) {
      nextPlace = Math.max(nextPlace, MessageKey.sequence(row.entry().key()) + 1);
    }

    if (queue != null) {
      Tally tally = tally(queue, tier, row.held(), CountAndBytes.ofOne(row.entry().fullSize()));
      if (row.held()) {
        queue.inFlight().restoreHold(tier, row.entry(), tally.groupOwners());
      }
    }
  }

  private Tally tally(MessageQueue queue, StorageTier tier, boolean held, CountAndBytes load) {
    Tally tally = tallies.computeIfAbsent(queue, key -> new Tally());
    if (held) {
      tally.setHeld(tally.held().plus(load));
    } else {
      tally.added().merge(tier, load, CountAndBytes::plus);
    }
    return tally;
  }

  long id() {
    return id;
  }

  List<MessageQueue> queues() {
    return List.copyOf(tallies.keySet());
  }

  int queueCount() {
    return tallies.size();
  }

  /** Returns how many of a send's queues have no tally yet. */
  int newQueuesOf(RoutedMessage send) {
    int count = 0;
    for (StorageTier store : StorageTier.STORES) {
      for (MessageQueue queue : send.queuesIn(store)) {
        count += tallies.containsKey(queue) ? 0 : 1;
      }
    }
    return count;
  }

  /** Writes sent messages to disk as one run, where no reader of their queues can see them. */
  void add(List<RoutedMessage> routed) {
    // Each subscription that is older than this transaction's id then has all its messages.
    RetainedMessages retained = LateSubscribers.anyRetained(routed);
    List<RoutedMessage> sends =
        retained == null
            ? routed
            : LateSubscribers.whileNoneBegins(retained, () -> LateSubscribers.addTo(routed));
    long firstPlace = nextPlace;
    nextPlace += sends.size();
    addAt(firstPlace, sends);
  }

  private void addAt(long firstPlace, List<RoutedMessage> sends) {
    for (StoreRef store : storage.allStores()) {
      List<Command> commands = new ArrayList<>();
      for (int i = 0; i < sends.size(); i++) {
        RoutedMessage send = sends.get(i);
        List<MessageQueue> queues = send.queuesIn(store);
        if (!queues.isEmpty()) {
          queues.forEach(queue -> queue.defineIn(store.tier()));
          commands.add(send.toAdd(firstPlace + i, id, queues));
        }
      }
      submit(store, commands);
      for (RoutedMessage send : sends) {
        CountAndBytes load = CountAndBytes.ofOne(send.message().fullSize());
        send.queuesIn(store).forEach(queue -> tally(queue, store.tier(), false, load));
      }
    }
  }

  /**
   * Marks received messages as this transaction's on disk, and lets memory forget them. If it
   * throws, each is still held in one place or the other.
   */
  void hold(Receipts receipts) {
    for (StoreRef store : storage.allStores()) {
      Predicate<Receipt> belongs =
          receipt -> storeOf(receipt.queue(), receipt.tier()).equals(store);
      List<Receipt> some = receipts.all().stream().filter(belongs).toList();
      submit(store, some.stream().map(receipt -> toHold(receipt, store.tier())).toList());
      receipts.removeIf(belongs);
      for (Receipt receipt : some) {
        MessageQueue queue = receipt.queue();
        Set<GroupOwner> owners =
            tally(queue, store.tier(), true, CountAndBytes.ofOne(receipt.size())).groupOwners();
        queue.inFlight().heldOnDisk(receipt, owners);
      }
    }
  }

  private Command toHold(Receipt receipt, StorageTier store) {
    receipt.queue().defineIn(store);
    return receipt instanceof InFlightMessage whole && whole.tier() == StorageTier.MEMORY
        ? whole.entry().toAdd(whole.queue().id(), 0, id)
        : new HoldMessageCommand(id, receipt.queue().id(), receipt.key());
  }

  /** Stops holding one message, and returns it; null if this transaction does not hold it. */
  @Nullable MessagePointer stopHolding(MessageQueue queue, long key) {
    for (StorageTier tier : tiersOf(queue)) {
      IndexEntry entry = storage.store(storeOf(queue, tier)).entry(queue.id(), key).orElse(null);
      if (entry != null && entry.heldBy() == id) {
        return stopHolding(queue, tier, entry);
      }
    }
    return null;
  }

  private MessagePointer stopHolding(MessageQueue queue, StorageTier tier, IndexEntry entry) {

    MessagePointer pointer = queue.inFlight().takeBackFromDisk(tier, List.of(entry)).get(0);
    try {
      // Always logged, or after a crash a later commit would take the message with it.
      submit(
          storeOf(queue, tier),
          List.of(new ReturnMessageCommand(queue.id(), entry.key(), entry.deliveries(), 0)));
    } catch (RuntimeException e) {
      queue.inFlight().heldOnDisk(pointer, new HashSet<>());
      throw e;
    }
    tally(queue, tier, true, CountAndBytes.NONE.minus(CountAndBytes.ofOne(entry.fullSize())));
    return pointer;
  }

  /**
   * Frees a queue's groups if none of its messages is held any longer. Those that newer values have
   * replaced have left the index, and so are counted out only now. Returns their number.
   */
  long releaseIfNoneHeld(MessageQueue queue) {
    Tally tally = tallies.get(queue);
    if (tally == null || (tally.held().count() > 0 && !holdsOnlySuperseded(queue))) {
      return 0;
    }
    CountAndBytes superseded = tally.held();
    tally.setHeld(CountAndBytes.NONE);
    if (superseded.count() > 0) {
      queue.inFlight().supersededOnDisk(superseded);
    }
    queue.inFlight().releaseGroups(tally.groupOwners());
    return superseded.count();
  }

  private boolean holdsOnlySuperseded(MessageQueue queue) {
    return queue.lastValues() != null
        && tiersOf(queue).stream().allMatch(tier -> held(queue, tier, 0, 1).isEmpty());
  }

  /** Returns the queues that have an {@code ackTimeout}, and of which it holds messages. */
  List<MessageQueue> queuesWithAckTimeout() {
    return tallies.entrySet().stream()
        .filter(each -> each.getValue().held().count() > 0)
        .map(Map.Entry::getKey)
        .filter(queue -> !queue.settings().ackTimeout().isZero())
        .toList();
  }

  /** Throws if its non-persistent messages would overtake earlier ones that await a retry. */
  void checkCanCommit() {
    tallies.forEach(
        (queue, tally) -> {
          if (tally.added().containsKey(StorageTier.SPILL)) {
            storage.retries().checkNoDeliveryWaits(queue.manager());
          }
        });
  }

  SpaceDemand demand() {
    var demand = new SpaceDemand();
    tallies.forEach(
        (queue, tally) -> {
          tally.added().values().forEach(load -> demand.add(queue, load));
          demand.remove(queue, tally.held());
        });
    return demand;
  }

  /** Commits with one small record, and any other commands that must share its fate. */
  Completion commit(SpaceReservation reservation, List<Command> alongside) {
    List<RetainedMessages> retained =
        tallies.keySet().stream().map(MessageQueue::retained).filter(Objects::nonNull).toList();
    if (retained.isEmpty()) {
      return submitCommit(reservation, alongside);
    }
    return LateSubscribers.whileNoneBegins(
        retained.get(0),
        () -> {
          for (RetainedMessages messages : retained) {
            LateSubscribers.findMissing(
                storage,
                id,
                List.copyOf(stores),
                messages,
                (send, place) -> addAt(place, List.of(send)));
          }
          return submitCommit(reservation, alongside);
        });
  }

  private Completion submitCommit(SpaceReservation reservation, List<Command> alongside) {
    var commit = new LargeCommit(storage, id, nextPlace, tallies, stores, reservation, alongside);
    return storage.log().commit(commit);
  }

  /**
   * Gives back every held message, in order and a bounded number at a time. If it throws, another
   * call carries on.
   */
  void releaseHeld(MessageRelease release) {
    release.run();
    Tally.drain(
        tallies,
        (queue, tally) -> {
          if (tally.held().count() > 0) {
            tiersOf(queue).forEach(tier -> releaseHeld(queue, tier, release));
            releaseIfNoneHeld(queue);
          }
          releasedTo.clear();
        });
  }

  private void releaseHeld(MessageQueue queue, StorageTier tier, MessageRelease release) {
    for (List<IndexEntry> some = nextHeld(queue, tier);
        !some.isEmpty() && !queue.isDeleted();
        some = nextHeld(queue, tier)) {
      release.add(queue.inFlight().takeBackFromDisk(tier, some));
      long bytes = some.stream().mapToLong(IndexEntry::fullSize).sum();
      tally(queue, tier, true, new CountAndBytes(-some.size(), -bytes));
      releasedTo.put(tier, some.get(some.size() - 1).key() + 1);
      release.run();
    }
  }

  /** Returns pointers to the first messages that it holds of a queue, only to be looked at. */
  Stream<Receipt> peek(MessageQueue queue, int limit) {
    return tiersOf(queue).stream()
        .flatMap(
            tier ->
                held(queue, tier, 0, limit).stream()
                    .map(entry -> MessagePointer.toHeld(queue, tier, entry, storage.now())));
  }

  private List<IndexEntry> nextHeld(MessageQueue queue, StorageTier tier) {
    return held(queue, tier, releasedTo.getOrDefault(tier, 0L), ROWS_PER_READ);
  }

  private List<IndexEntry> held(MessageQueue queue, StorageTier tier, long fromKey, int limit) {
    return storage
        .store(storeOf(queue, tier))
        .transactionRows(id, queue.id(), true, fromKey, limit)
        .stream()
        .takeWhile(row -> row.queueId() == queue.id())
        .map(TransactionIndex.Row::entry)
        .toList();
  }

  /** Drops what was sent. It may be called again. */
  void rollback() {
    for (StoreRef store : stores) {
      storage.log(store).commit(List.of(new RollbackCommand(id)));
      storage.store(store).wakeMaintenance();
    }
  }

  private StoreRef storeOf(MessageQueue queue, StorageTier tier) {
    return storage.ref(tier, queue.manager());
  }

  /** Returns the tiers in which it may have something of a queue. */
  private List<StorageTier> tiersOf(MessageQueue queue) {
    return StorageTier.STORES.stream()
        .filter(tier -> stores.contains(storeOf(queue, tier)))
        .toList();
  }

  private void submit(StoreRef store, List<Command> commands) {
    if (!commands.isEmpty()) {
      stores.add(store);
      storage.log(store).commit(commands);
    }
  }
}
