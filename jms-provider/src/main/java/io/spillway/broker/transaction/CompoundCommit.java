package io.spillway.broker.transaction;

import io.spillway.broker.queue.Home;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueEntry;
import io.spillway.broker.queue.Storage;
import io.spillway.broker.queue.Taken;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.RemoveMessageCommand;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends and acknowledgements, over any number of queues, that succeed or fail together. With its
 * room reserved, it is one atomic append to the journal. Once that is synced each queue is filled
 * in turn, which can neither fail nor wait, and the room is released.
 */
final class CompoundCommit implements MessageStore.Change {
  private static final Logger LOG = LoggerFactory.getLogger(CompoundCommit.class);

  private final Storage storage;
  private final List<Routed> sends;
  private final Collection<Taken> receipts;
  private final SpaceReservation reservation;
  private boolean trimsTargets;
  private long firstSequence;

  CompoundCommit(
      Storage storage,
      List<Routed> sends,
      Collection<Taken> receipts,
      SpaceReservation reservation) {
    this.storage = storage;
    this.sends = sends;
    this.receipts = receipts;
    this.reservation = reservation;
  }

  /**
   * Starts a move that has no sender to refuse, and so never waits for room. A target that is set
   * to drop its oldest messages does so, and any other goes over its limits.
   */
  static Completion move(Storage storage, List<Routed> sends, Collection<Taken> receipts) {
    var commit = new CompoundCommit(storage, sends, receipts, SpaceReservation.NONE);
    commit.trimsTargets = true;
    return commit.submit();
  }

  /** Starts the commit. If this throws, the journal has not been given it. */
  Completion submit() {
    try {
      if (!touchesJournal()) {
        firstSequence = sends.isEmpty() ? 0 : storage.takeNumbers(sends.size());
        deliverToOthers(); // First, since a failure to spill must leave the receipts to roll back.
        removeReceived();
        reservation.release();
        return Completion.DONE;
      }
      for (Routed send : sends) {
        send.defineQueuesIn(Home.JOURNAL);
      }
      if (!sends.isEmpty()) {
        return completionAt(storage, storage.journal().submit(this));
      }
      // Nothing is lost if a remove is undone by a crash, so the queues need not wait for its sync.
      long position = storage.journal().submit(commands());
      removeReceived();
      return completionAt(storage, position);
    } catch (RuntimeException e) {
      reservation.release();
      throw e;
    }
  }

  static Completion completionAt(Storage storage, long position) {
    return new Submitted(storage.journal(), position);
  }

  private boolean touchesJournal() {
    for (Routed send : sends) {
      if (!send.journalled().isEmpty()) {
        return true;
      }
    }
    for (Taken taken : receipts) {
      if (taken.entry().home() == Home.JOURNAL) {
        return true;
      }
    }
    return false;
  }

  @Override
  public List<Command> commands() {
    firstSequence = sends.isEmpty() ? 0 : storage.takeNumbers(sends.size());
    List<Command> commands = new ArrayList<>(sends.size() + receipts.size());
    for (int place = 0; place < sends.size(); place++) {
      Routed send = sends.get(place);
      if (!send.journalled().isEmpty()) {
        commands.add(
            send.toAdd(firstSequence + place, AddMessageCommand.NO_TRANSACTION, send.journalled()));
      }
    }
    addRemoves(Home.JOURNAL, commands);
    return commands;
  }

  @Override
  public void takeEffect() {
    removeReceived(); // First, since the sends may be counting on the room that this frees.
    try {
      fillJournalled();
      deliverToOthers();
    } catch (RuntimeException e) {
      // This may be any thread, waiting for a commit of its own. What is durable stays so.
      LOG.error("Non-persistent messages could not be spilled after a commit, and are lost", e);
    }
    reservation.release();
  }

  private void fillJournalled() {
    Map<MessageQueue, List<QueueEntry>> arrivals = new LinkedHashMap<>();
    for (int place = 0; place < sends.size(); place++) {
      Routed send = sends.get(place);
      var entry =
          new QueueEntry(send.keyAt(firstSequence + place), send.message(), 0, Home.JOURNAL);
      for (MessageQueue queue : send.journalled()) {
        arrivals.computeIfAbsent(queue, key -> new ArrayList<>()).add(entry);
      }
    }
    arrivals.forEach((queue, entries) -> reservation.spend(queue, () -> queue.enqueue(entries)));
  }

  private void deliverToOthers() {
    for (int place = 0; place < sends.size(); place++) {
      if (!sends.get(place).others().isEmpty()) {
        sends.get(place).deliverToOthers(storage, firstSequence + place, reservation);
      }
    }
    if (trimsTargets) {
      sends.stream().map(Routed::onlyQueue).distinct().forEach(queue -> queue.room().trim());
    }
  }

  private void removeReceived() {
    List<Command> removes = new ArrayList<>();
    addRemoves(Home.SPILL, removes);
    try {
      if (!removes.isEmpty()) {
        storage.store(Home.SPILL).submit(removes);
      }
    } catch (RuntimeException e) {
      LOG.error("Spilled messages could not be marked as consumed", e);
    }
    List<Taken> all = List.copyOf(receipts);
    for (int from = 0, to = 0; from < all.size(); from = to) {
      MessageQueue queue = all.get(from).queue();
      while (to < all.size() && all.get(to).queue().equals(queue)) {
        to++;
      }
      List<Taken> run = all.subList(from, to);
      reservation.spend(queue, () -> queue.inFlight().removed(run));
    }
  }

  private void addRemoves(Home home, List<Command> commands) {
    for (Taken taken : receipts) {
      if (taken.entry().home() == home) {
        commands.add(new RemoveMessageCommand(taken.queue().id(), taken.entry().key()));
      }
    }
  }
}
