package io.spillway.broker.transaction;

import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.CommitRetries.Delivery;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.broker.storage.StoreRef;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The commit of a {@link LargeTransaction}. One record in the journal decides it. Each I/O manager
 * then commits its spill files and fills its queues, and one that fails holds up only its own.
 */
final class LargeCommit implements MessageStore.Change {
  private final Storage storage;
  private final long id;
  private final long count;
  private final Map<MessageQueue, Tally> tallies;
  private final Set<StoreRef> stores;
  private final SpaceReservation reservation;
  private final List<Command> alongside;
  private long firstSequence;

  /**
   * Takes over a transaction's tallies and stores, and empties them as it takes effect.
   *
   * @param count how many messages it has sent
   * @param alongside other commands that must share its fate
   */
  LargeCommit(
      Storage storage,
      long id,
      long count,
      Map<MessageQueue, Tally> tallies,
      Set<StoreRef> stores,
      SpaceReservation reservation,
      List<Command> alongside) {
    this.storage = storage;
    this.id = id;
    this.count = count;
    this.tallies = tallies;
    this.stores = stores;
    this.reservation = reservation;
    this.alongside = alongside;
  }

  @Override
  public List<Command> commands() {
    firstSequence = storage.allocateSequences(count);
    return Stream.concat(Stream.of(record()), alongside.stream()).toList();
  }

  private Command record() {
    return new CommitCommand(id, firstSequence, count);
  }

  /** This may run on any thread that is waiting for a commit of its own, and so must not throw. */
  @Override
  public void takeEffect() {
    Map<IoManager, Delivery> failed = new LinkedHashMap<>();
    for (IoManager manager : storage.managers().all()) {
      Map<MessageQueue, Tally> own = new LinkedHashMap<>(tallies);
      own.keySet().removeIf(queue -> !queue.manager().equals(manager));
      try {
        finish(manager, own);
      } catch (RuntimeException e) {
        own.forEach(this::fillFromJournal);
        failed.put(manager, new Delivery(() -> finish(manager, own), e));
      }
    }
    tallies.clear();
    storage.retries().addDeliveries(failed, this::end);
  }

  /** If it throws, another call carries on. */
  private void finish(IoManager manager, Map<MessageQueue, Tally> own) {
    StoreRef spill = storage.ref(StorageTier.SPILL, manager);
    if (stores.contains(spill)) {
      storage.log(spill).commit(List.of(record()));
      stores.remove(spill);
    }
    Tally.drain(own, (queue, tally) -> fill(queue, tally.added(), tally.held()));
  }

  /** What the journal has need not wait for the spill files. */
  private void fillFromJournal(MessageQueue queue, Tally tally) {
    CountAndBytes durable = tally.added().remove(StorageTier.JOURNAL);
    if (durable != null) {
      Map<StorageTier, CountAndBytes> added = Map.of(StorageTier.JOURNAL, durable);
      storage.retries().run(() -> fill(queue, added, CountAndBytes.NONE));
    }
  }

  private void fill(MessageQueue queue, Map<StorageTier, CountAndBytes> added, CountAndBytes held) {
    reservation.spend(queue, () -> queue.committed(id, firstSequence, count, added, held));
  }

  private void end() {
    reservation.release();
    storage.wakeMaintenance();
  }
}
