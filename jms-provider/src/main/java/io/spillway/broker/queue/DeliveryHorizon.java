package io.spillway.broker.queue;

import io.spillway.store.command.HorizonCommand;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets a restart know what may have been delivered, without a sync for each delivery. A horizon is
 * journalled well ahead of the consumers, and nothing beyond it is delivered until it has moved on.
 */
final class DeliveryHorizon {
  private static final long LEASE = 1 << 16;

  private final Backlog backlog;
  private final long queueId;
  private long suspect;

  /** For each lane, the last message that was out over a link when that was lost. */
  private long @Nullable [] lost;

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
    long sequence = MessageKey.sequence(entry.key());
    boolean doubtful =
        (entry.home() == Home.JOURNAL && sequence <= suspect)
            || (entry.deliveries() == 0
                && lost != null
                && sequence <= lost[MessageKey.lane(entry.key())]);
    return entry.deliveries() + (doubtful ? 2 : 1);
  }

  /** Treats a message that went out over a lost link, and those before it, as after a crash. */
  void doubt(long key) {
    lost = lost != null ? lost : new long[MessageKey.LANES];
    int lane = MessageKey.lane(key);
    lost[lane] = Math.max(lost[lane], MessageKey.sequence(key));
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
      write(lost == null ? suspect : Arrays.stream(lost).reduce(suspect, Math::max));
    }
  }

  private long write(long sequence) {
    return backlog.definedIn(Home.JOURNAL).submit(List.of(new HorizonCommand(queueId, sequence)));
  }
}
