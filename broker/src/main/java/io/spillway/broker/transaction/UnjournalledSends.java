package io.spillway.broker.transaction;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.store.command.AddMessageCommand;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands a commit's messages, in order, to the queues that do not journal them. Those that have no
 * memory for a message share one spilled record. If {@link #deliver} throws, another call carries
 * on. Used by one thread at a time.
 */
final class UnjournalledSends {
  private final Storage storage;
  private final List<RoutedMessage> sends;
  private final long firstSequence;
  private final SpaceReservation reservation;
  private int place;
  private boolean begun;

  // How far the message at that place has come.
  private final List<MessageQueue> declined = new ArrayList<>();
  private int offered;
  private boolean spilled;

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

  void deliver() {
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

  /** Tells whether a consumer may have had any of the messages. */
  boolean hasBegun() {
    return begun;
  }

  /** Gives up after a failure. Call it only if nothing {@link #hasBegun}. */
  void cancel() {
    declined.forEach(queue -> queue.spilled(entry(sends.get(place), StorageTier.SPILL), false));
  }

  private void offer(RoutedMessage send) {
    QueueEntry entry = entry(send, StorageTier.MEMORY);
    for (; offered < send.unjournalled().size(); offered++) {
      MessageQueue queue = send.unjournalled().get(offered);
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
      storage.log(StorageTier.SPILL).commit(List.of(add));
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
