package io.spillway.broker.dispatch;

import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Completion;
import io.spillway.store.StoredQueue;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets a restart know which messages may have been delivered, without a sync for each delivery. A
 * horizon is journalled ahead of the consumers, and no message beyond it is delivered until a new
 * horizon is durable. Each lease of the horizon covers a fifth of a second's deliveries, but at
 * least 64, and is shortened when the consumers stop.
 */
public final class DeliveryHorizon {
  private static final int MIN_LEASE = 64;
  private static final int MAX_LEASE = 1 << 16;
  private static final int MAX_GROWTH = 8;
  private static final long LEASE_MILLIS = 200;
  private static final long REVIEW_MILLIS = 1000;
  private static final long IDLE_MILLIS = 10_000;

  private final Backlog backlog;
  private long recoveredHorizon;

  /** For each bucket, the last message that had been sent over a connection when it was lost. */
  private long @Nullable [] lastOnLostConnection;

  /** Null until the first delivery, and again once the queue has been empty for a while. */
  private @Nullable Lease lease;

  /** The ends and the length are sequence numbers, which all queues share. */
  private static final class Lease {
    long end;
    long previousEnd;
    Completion commit = Completion.DONE;
    Completion previousCommit = Completion.DONE;
    int length = MIN_LEASE;

    /** The key that has the highest sequence of all that were delivered. */
    long furthestKey;

    long startSequence;
    long startMillis;
    int deliveries;

    /** How many messages have arrived below the horizon since the last review. */
    int unreviewed;
  }

  public DeliveryHorizon(Backlog backlog) {
    this.backlog = backlog;
  }

  /** Takes up a store's horizon from before a restart. */
  public void restore(StorageTier tier, StoredQueue stored) {
    if (tier == StorageTier.JOURNAL) {
      recoveredHorizon = stored.horizon();
    } else if (stored.horizon() > 0 && stored.count() > 0) {
      lastOnLostConnection = new long[MessageKey.BUCKETS];
      Arrays.fill(lastOnLostConnection, stored.horizon());
    }
  }

  /** A message that may have been delivered before a crash is flagged, but loses no attempt. */
  public int deliveryCount(QueueEntry entry) {
    long sequence = MessageKey.sequence(entry.key());
    boolean maybeDelivered =
        (entry.tier() == StorageTier.JOURNAL && sequence <= recoveredHorizon)
            || (entry.deliveries() == 0
                && lastOnLostConnection != null
                && sequence <= lastOnLostConnection[MessageKey.bucket(entry.key())]);
    return entry.deliveries() + (maybeDelivered ? 2 : 1);
  }

  /** Flags a message that was sent over a lost connection, and all those before it. */
  public void markMaybeDelivered(long key) {
    lastOnLostConnection =
        lastOnLostConnection != null ? lastOnLostConnection : new long[MessageKey.BUCKETS];
    int bucket = MessageKey.bucket(key);
    lastOnLostConnection[bucket] = Math.max(lastOnLostConnection[bucket], MessageKey.sequence(key));
  }

  /** Returns the commit that must be durable before a message is handed over. */
  public Completion extendTo(QueueEntry entry, long now) {
    if (entry.tier() != StorageTier.JOURNAL) {
      return Completion.DONE;
    }
    long sequence = MessageKey.sequence(entry.key());
    Lease current = lease != null ? lease : firstLease(sequence, now);
    current.deliveries += current.deliveries < MAX_LEASE ? 1 : 0;
    if (sequence + current.length / 2 > current.end) {
      renew(current, sequence, now);
    }
    if (sequence > MessageKey.sequence(current.furthestKey)) {
      current.furthestKey = entry.key();
    }
    return sequence <= current.previousEnd ? current.previousCommit : current.commit;
  }

  private Lease firstLease(long sequence, long now) {
    lease = new Lease();
    lease.end = recoveredHorizon;
    lease.previousEnd = recoveredHorizon;
    lease.startSequence = sequence;
    lease.startMillis = now;
    return lease;
  }

  private void renew(Lease current, long sequence, long now) {
    long advance = Math.min(MAX_LEASE, Math.max(0, sequence - current.startSequence));
    long millis = Math.max(LEASE_MILLIS / MAX_GROWTH, now - current.startMillis);
    long wanted =
        Math.max(advance * MIN_LEASE / current.deliveries, advance * LEASE_MILLIS / millis);
    int length = (int) Math.max(MIN_LEASE, Math.min(MAX_LEASE, wanted));
    long end = Math.max(current.end, sequence + length);
    Completion commit = write(end); // First, so that a failure leaves the old lease as it was.
    current.previousEnd = current.end;
    current.previousCommit = current.commit;
    current.end = end;
    current.commit = commit;
    current.length = length;
    current.startSequence = sequence;
    current.startMillis = now;
    current.deliveries = 0;
    current.unreviewed = MAX_LEASE;
  }

  public void arrived(long messages) {
    if (lease != null) {
      lease.unreviewed = (int) Math.min(MAX_LEASE, lease.unreviewed + messages);
    }
  }

  /** Returns when the lease may have become too long, or needless, for a queue of some depth. */
  public long nextReview(long depth) {
    if (lease == null || depth == 0) {
      return lease == null ? Timers.NEVER : lease.startMillis + IDLE_MILLIS;
    }
    long enough = MessageKey.sequence(lease.furthestKey) + 2 * MIN_LEASE;
    boolean tooLong = lease.end > Math.max(recoveredHorizon, enough);
    return tooLong && depth > 2 * MIN_LEASE && lease.unreviewed > MIN_LEASE
        ? lease.startMillis + REVIEW_MILLIS
        : Timers.NEVER;
  }

  /** Lowers the horizon if the consumers have slowed down or stopped. */
  public void review(long depth, long now) {
    Lease current = lease;
    if (current == null || nextReview(depth) > now) {
      return;
    }
    if (depth == 0) {
      write(recoveredHorizon); // It follows the last acknowledgement in the log.
      lease = null;
      return;
    }
    current.unreviewed = 0;
    current.startMillis = now;
    List<StoredEntry> ahead =
        backlog
            .page(current.furthestKey + 1, 2 * MIN_LEASE, Long.MAX_VALUE, backlog::isUnclaimed)
            .entries();
    long furthest = MessageKey.sequence(current.furthestKey);
    boolean few = ahead.size() < 2 * MIN_LEASE;
    if (few || MessageKey.sequence(ahead.get(ahead.size() - 1).key()) < current.end) {
      // If few wait in this bucket, the many must be in others.
      long end = few ? furthest + MIN_LEASE : MessageKey.sequence(ahead.get(MIN_LEASE - 1).key());
      current.end = Math.max(recoveredHorizon, end);
      current.previousEnd = Math.min(current.previousEnd, current.end);
      current.length = (int) (end - furthest);
      write(current.end);
    }
  }

  /**
   * On a clean shutdown, lowers the horizon so that only what was sent over a lost connection is
   * flagged. The spill files get a horizon only now, since a crash discards them.
   */
  public void lowerForShutdown() {
    long lastSent =
        lastOnLostConnection == null ? 0 : Arrays.stream(lastOnLostConnection).reduce(0, Math::max);
    if (lease != null && lease.end != recoveredHorizon) {
      write(Math.max(recoveredHorizon, lastSent));
    }
    if (lastSent > 0) {
      backlog.saveSpillHorizon(lastSent);
    }
  }

  /**
   * For a cluster's leader that hands over, lowers the horizon only to the furthest delivery. It
   * does not wait for its clients' calls, so their messages may still be on their way back.
   */
  public void lowerForHandOver() {
    if (lease != null && lease.end != recoveredHorizon) {
      write(Math.max(recoveredHorizon, MessageKey.sequence(lease.furthestKey)));
    }
  }

  private Completion write(long sequence) {
    return backlog
        .definedIn(StorageTier.JOURNAL)
        .commit(List.of(new HorizonCommand(backlog.queueId(), sequence)));
  }
}
