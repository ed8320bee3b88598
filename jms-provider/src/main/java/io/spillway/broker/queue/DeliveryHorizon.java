package io.spillway.broker.queue;

import io.spillway.store.command.HorizonCommand;
import io.spillway.store.index.MessageKey;
import java.util.List;

/**
 * Lets a restart know what may have been delivered, without a sync for each delivery. A horizon is
 * journalled well ahead of the consumers, and nothing beyond it is delivered until it has moved on.
 */
final class DeliveryHorizon {
  private static final long LEASE = 1 << 16;

  private final Backlog backlog;
  private final long queueId;
  private long suspect;
  private long leased;
  private long previouslyLeased;
  private long leasePosition;
  private long previousLeasePosition;

  DeliveryHorizon(Backlog backlog, long queueId) {
    this.backlog = backlog;
    this.queueId = queueId;
  }

  void restore(long horizon) {
    suspect = horizon;
    leased = horizon;
    previouslyLeased = horizon;
  }

  /** A message that may have been delivered before a crash is flagged, but loses no attempt. */
  int deliveryCount(QueueEntry entry) {
    boolean doubtful = entry.home() == Home.JOURNAL && MessageKey.sequence(entry.key()) <= suspect;
    return entry.deliveries() + (doubtful ? 2 : 1);
  }

  /** Returns the journal position that must be synced before a message is handed over. */
  long cover(QueueEntry entry) {
    if (entry.home() != Home.JOURNAL) {
      return 0;
    }
    long sequence = MessageKey.sequence(entry.key());
    if (sequence + LEASE / 2 > leased) {
      previouslyLeased = leased;
      previousLeasePosition = leasePosition;
      leased = sequence + LEASE;
      leasePosition = write(leased);
    }
    return sequence <= previouslyLeased ? previousLeasePosition : leasePosition;
  }

  /** At an orderly close all delivery counts are known, so only the older doubt remains. */
  void surrender() {
    if (leased != suspect) {
      write(suspect);
    }
  }

  private long write(long sequence) {
    return backlog.definedIn(Home.JOURNAL).submit(List.of(new HorizonCommand(queueId, sequence)));
  }
}
