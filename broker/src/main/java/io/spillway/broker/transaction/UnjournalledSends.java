package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.CommitRetries.Delivery;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.store.command.AddMessageCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Hands a commit's messages, in order, to the queues that do not journal them. Those that have no
 * memory for a message share one spilled record for each I/O manager. A manager that fails holds up
 * only its own queues. Used by one thread at a time.
 */
final class UnjournalledSends {
  private final Storage storage;
  private final List<RoutedMessage> sends;
  private final long firstSequence;
  private final SpaceReservation reservation;
  private Map<Run, RuntimeException> failed = Map.of();
  private boolean begun;

  UnjournalledSends(
      Storage storage,
      List<RoutedMessage> sends,
      long firstSequence,
      SpaceReservation reservation) {
    this.storage = storage;
    this.sends = sends;
    this.firstSequence = firstSequence;
    this.reservation = reservation;
  }

  /** Delivers what it can, and never throws. */
  void deliver() {
    List<IoManager> managers = storage.managers().all();
    for (int i = 0; i < managers.size(); i++) {
      var run = new Run(managers.get(i));
      try {
        run.run();
      } catch (RuntimeException e) {
        failed = failed.isEmpty() ? new LinkedHashMap<>() : failed;
        failed.put(run, e);
      }
    }
  }

  /** Gives up and throws the failure, if there was one and no consumer can have had a message. */
  void cancelIfNotBegun() {
    if (!begun && !failed.isEmpty()) {
      failed.keySet().forEach(Run::cancel);
      throw failed.values().iterator().next();
    }
  }

  /** Runs a step once all has been delivered, which may take retries. */
  void whenDelivered(Runnable step) {
    if (failed.isEmpty()) {
      step.run();
      return;
    }
    Map<IoManager, Delivery> deliveries = new LinkedHashMap<>();
    failed.forEach((run, failure) -> deliveries.put(run.manager, new Delivery(run, failure)));
    storage.retries().addDeliveries(deliveries, step);
  }

  /** The deliveries to one manager's queues. If it throws, another call carries on. */
  private final class Run implements Runnable {
    private final IoManager manager;
    private int place;

    // How far the message at that place has come.
    private final List<MessageQueue> declined = new ArrayList<>();
    private int offered;
    private boolean spilled;

    Run(IoManager manager) {
      this.manager = manager;
    }

    @Override
    public void run() {
      for (; place < sends.size(); place++) {
        RoutedMessage send = sends.get(place);
        if (!send.unjournalled().isEmpty()) {
          offer(send);
          if (!declined.isEmpty()) {
            spill(send);
          }
          offered = 0;
        }
      }
    }

    void cancel() {
      declined.forEach(queue -> queue.spilled(entry(sends.get(place), StorageTier.SPILL), false));
    }

    private void offer(RoutedMessage send) {
      QueueEntry entry = entry(send, StorageTier.MEMORY);
      for (; offered < send.unjournalled().size(); offered++) {
        MessageQueue queue = send.unjournalled().get(offered);
        if (!queue.manager().equals(manager)) {
          continue;
        }
        if (reservation.offer(queue, entry)) {
          begun = true;
        } else {
          declined.add(queue);
        }
      }
    }

    private void spill(RoutedMessage send) {
      if (!spilled) {
        declined.forEach(queue -> queue.defineIn(StorageTier.SPILL));
        var add = send.toAdd(firstSequence + place, AddMessageCommand.NO_TRANSACTION, declined);
        storage.log(StorageTier.SPILL, manager).commit(List.of(add));
        spilled = true;
        begun = true;
      }
      QueueEntry entry = entry(send, StorageTier.SPILL);
      for (int last = declined.size() - 1; last >= 0; last--) {
        declined.get(last).spilled(entry, true);
        declined.remove(last);
      }
      spilled = false;
    }

    private QueueEntry entry(RoutedMessage send, StorageTier tier) {
      return new QueueEntry(send.keyAt(firstSequence + place), send.message(), 0, tier);
    }
  }
}
