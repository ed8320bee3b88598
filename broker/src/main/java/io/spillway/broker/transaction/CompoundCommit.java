package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.body.BodyStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.RemoveMessageCommand;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sends and acknowledgements, over any number of queues, that succeed or fail together. With its
 * room reserved, it is one atomic append to the journal. Once that is synced each queue is filled
 * in turn, which never waits, and the room is released.
 *
 * <p>The spill files are not part of that append. Once the commit is decided, whatever they refuse
 * is tried again later, and so is late but never lost.
 */
final class CompoundCommit implements MessageStore.Change {
  private final Storage storage;
  private List<RoutedMessage> sends;
  private final Collection<? extends Receipt> receipts;
  private final SpaceReservation reservation;
  private Runnable onDecided = () -> {};
  private BodyStore.Hold bodies = BodyStore.Hold.NONE;
  private boolean trimsTargets;
  private long firstSequence;

  CompoundCommit(
      Storage storage,
      List<RoutedMessage> sends,
      Collection<? extends Receipt> receipts,
      SpaceReservation reservation) {
    this.storage = storage;
    this.sends = sends;
    this.receipts = receipts;
    this.reservation = reservation;
  }

  /** Waits for room in the queues that have limits, and returns a commit that must be submitted. */
  static CompoundCommit reserve(
      Storage storage,
      List<RoutedMessage> sends,
      Collection<? extends Receipt> receipts,
      SendWaiter waiter) {
    for (RoutedMessage send : sends) {
      if (send.meetsLimit()) {
        SpaceReservation room = SpaceReservation.acquire(SpaceDemand.of(sends, receipts), waiter);
        return new CompoundCommit(storage, sends, receipts, room);
      }
    }
    return new CompoundCommit(storage, sends, receipts, SpaceReservation.NONE);
  }

  /**
   * Starts a move that has no sender to refuse, and so never waits for room. A target that is set
   * to drop its oldest messages does so, and any other goes over its limits.
   */
  static Completion move(
      Storage storage, List<RoutedMessage> sends, Collection<InFlightMessage> receipts) {
    var commit = new CompoundCommit(storage, sends, receipts, SpaceReservation.NONE);
    commit.trimsTargets = true;
    return commit.submit();
  }

  /** Returns how many messages its queues have dropped to make room for it. */
  long droppedForRoom() {
    return reservation.dropped();
  }

  /** Sets what is run once the messages are durable and their queues take them over. */
  CompoundCommit onDecided(Runnable action) {
    onDecided = action;
    return this;
  }

  /** Starts the commit. If this throws, nothing has been done. */
  Completion submit() {
    RetainedMessages retained = LateSubscribers.anyRetained(sends);
    if (retained == null) {
      return start();
    }
    return LateSubscribers.whileNoneBegins(
        retained,
        () -> {
          sends = LateSubscribers.addTo(sends);
          return start();
        });
  }

  private Completion start() {
    try {
      for (RoutedMessage send : sends) {
        for (MessageQueue queue : send.unjournalled()) {
          storage.retries().checkNoDeliveryWaits(queue.manager());
        }
      }
      if (hasUnjournalledSends()) {
        // Until the spill files have these messages, perhaps nothing else points to their bodies.
        bodies = storage.bodies().holdAll(sends, RoutedMessage::message);
      }
      if (!touchesJournal()) {
        commitWithoutJournal();
        return Completion.DONE;
      }
      for (RoutedMessage send : sends) {
        send.defineQueuesIn(StorageTier.JOURNAL);
      }
      if (!sends.isEmpty()) {
        return storage.log().commit(this);
      }
      // Nothing is lost if a remove is undone by a crash, so the queues need not wait for its sync.
      Completion completion = storage.log().commit(commands());
      removeReceived();
      return completion;
    } catch (RuntimeException e) {
      reservation.release();
      bodies.close();
      throw e;
    }
  }

  private boolean hasUnjournalledSends() {
    for (RoutedMessage send : sends) {
      if (!send.unjournalled().isEmpty()) {
        return true;
      }
    }
    return false;
  }

  private boolean touchesJournal() {
    for (RoutedMessage send : sends) {
      if (!send.journalled().isEmpty()) {
        return true;
      }
    }
    for (Receipt receipt : receipts) {
      if (receipt.tier() == StorageTier.JOURNAL) {
        return true;
      }
    }
    return false;
  }

  /** With no record to decide it, the commit is decided when its first message arrives. */
  private void commitWithoutJournal() {
    if (sends.isEmpty()) {
      removeReceived();
      return;
    }
    var others =
        new UnjournalledSends(storage, sends, storage.allocateSequences(sends.size()), reservation);
    others.deliver();
    others.cancelIfNotBegun();
    onDecided.run();
    removeReceived();
    others.whenDelivered(this::finish);
  }

  @Override
  public List<Command> commands() {
    firstSequence = sends.isEmpty() ? 0 : storage.allocateSequences(sends.size());
    List<Command> commands = new ArrayList<>(sends.size() + receipts.size());
    for (int place = 0; place < sends.size(); place++) {
      RoutedMessage send = sends.get(place);
      if (!send.journalled().isEmpty()) {
        commands.add(
            send.toAdd(firstSequence + place, AddMessageCommand.NO_TRANSACTION, send.journalled()));
      }
    }
    for (Receipt receipt : receipts) {
      if (receipt.tier() == StorageTier.JOURNAL) {
        commands.add(removalOf(receipt));
      }
    }
    return commands;
  }

  /** This may run on any thread that is waiting for a commit of its own, and so must not throw. */
  @Override
  public void takeEffect() {
    onDecided.run();
    removeReceived(); // First, since the sends may be counting on the room that this frees.
    fillJournalled();
    if (hasUnjournalledSends()) {
      var others = new UnjournalledSends(storage, sends, firstSequence, reservation);
      others.deliver();
      others.whenDelivered(this::finish);
    } else {
      finish();
    }
  }

  private void finish() {
    reservation.release();
    bodies.close();
    if (trimsTargets) {
      sends.stream()
          .map(RoutedMessage::onlyQueue)
          .distinct()
          .forEach(queue -> storage.retries().run(queue.quota()::trim));
    }
  }

  private void fillJournalled() {
    Map<MessageQueue, List<QueueEntry>> arrivals = new LinkedHashMap<>();
    for (int place = 0; place < sends.size(); place++) {
      RoutedMessage send = sends.get(place);
      var entry =
          new QueueEntry(send.keyAt(firstSequence + place), send.message(), 0, StorageTier.JOURNAL);
      for (MessageQueue queue : send.journalled()) {
        arrivals.computeIfAbsent(queue, key -> new ArrayList<>()).add(entry);
      }
    }
    arrivals.forEach(
        (queue, entries) -> {
          try {
            reservation.spend(queue, () -> queue.enqueue(entries));
          } catch (RuntimeException e) {
            storage.retries().add(() -> queue.enqueue(entries), e);
          }
        });
  }

  private void removeReceived() {
    if (receipts.isEmpty()) {
      return;
    }
    List<Receipt> removed = new ArrayList<>(receipts.size());
    Map<IoManager, List<Receipt>> spilled = new LinkedHashMap<>();
    for (Receipt receipt : receipts) {
      if (receipt.tier() == StorageTier.SPILL) {
        spilled.computeIfAbsent(receipt.queue().manager(), key -> new ArrayList<>()).add(receipt);
      } else {
        removed.add(receipt);
      }
    }
    spilled.forEach(
        (manager, some) -> {
          if (removeFromSpill(manager, some)) {
            removed.addAll(some);
          }
        });
    tellQueues(removed, reservation);
  }

  /** If it fails, the messages stay in flight until the retry, or they would be delivered again. */
  private boolean removeFromSpill(IoManager manager, List<Receipt> spilled) {
    List<Command> removes = spilled.stream().map(CompoundCommit::removalOf).toList();
    try {
      storage.log(StorageTier.SPILL, manager).commit(removes);
      return true;
    } catch (RuntimeException e) {
      Runnable retry =
          () -> {
            storage.log(StorageTier.SPILL, manager).commit(removes);
            tellQueues(spilled, SpaceReservation.NONE);
          };
      storage.retries().add(retry, e);
      return false;
    }
  }

  private static void tellQueues(List<Receipt> removed, SpaceReservation room) {
    for (int from = 0, to = 0; from < removed.size(); from = to) {
      MessageQueue queue = removed.get(from).queue();

      while (to < removed.size() && removed.get(to).queue().equals(queue)) {
        to++;
      }
      List<Receipt> run = removed.subList(from, to);
      room.spend(queue, () -> queue.inFlight().removed(run));
    }
  }

  private static Command removalOf(Receipt receipt) {
    return new RemoveMessageCommand(receipt.queue().id(), receipt.key());
  }
}
