package io.spillway.broker.queue;

import io.spillway.store.index.Timer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes expired messages out of one queue. One that is to be kept stays in its place, where no
 * consumer sees it, until a sweep hands it to the {@link ExpiryHandler}. Any other is discarded by
 * whoever finds it.
 */
final class Expiry {
  private static final int PER_STEP = 256;
  private static final int BYTES_PER_STEP = 512 << 10;

  /** Consumers never get an expired message, so sweeping need not be prompt. */
  private static final long SWEEP_MILLIS = 1000;

  private final Contents contents;
  private @Nullable Timer sweepFrom;
  private long lastSweepMillis;
  private boolean inHead;

  Expiry(Contents contents) {
    this.contents = contents;
  }

  /** Returns when there is next something to do. */
  long next() {
    return sweepFrom != null ? 0 : Math.max(contents.nextExpiry, lastSweepMillis + SWEEP_MILLIS);
  }

  /** Deals with a waiting message that has expired, and tells whether it has gone. */
  boolean expire(QueueEntry entry) {
    if (isKept(entry)) {
      contents.setTimers(entry.key(), entry.message().expiration(), 0);
      return false;
    }
    contents.discard(entry);
    countDiscarded();
    return true;
  }

  private boolean isKept(QueueEntry entry) {
    return entry.message().persistent() && contents.queue.settings().expiryQueue() != null;
  }

  private void countDiscarded() {
    contents
        .queue
        .meter()
        .count(MessageEvent.EXPIRED, 1, "Its time to live ran out, and it was discarded.");
  }

  /** Takes out some of the expired messages, and adds those that are to be kept to a list. */
  void sweep(long now, List<InFlightMessage> kept) {
    lastSweepMillis = Math.min(lastSweepMillis, now); // The clock may have gone back.
    if (next() > now) {
      return;
    }
    if (sweepFrom == null) {
      contents.nextExpiry = SpillMonitor.NEVER;
      sweepFrom = Timer.FIRST;
      inHead = true;
    }
    if (inHead) {
      inHead = !sweepHead(now, kept);
    }
    if (!inHead) {
      sweepStores(sweepFrom, now, kept);
    }
  }

  /** Tells whether it came to the end. */
  private boolean sweepHead(long now, List<InFlightMessage> kept) {
    long bytes = 0;
    for (QueueEntry entry : contents.head.entries()) {
      if (!entry.hasExpired(now)) {
        contents.setTimers(entry.key(), entry.message().expiration(), 0);
      } else if (bytes >= BYTES_PER_STEP) {
        return false;
      } else {
        bytes += takeOut(entry, now, kept);
      }
    }
    return true;
  }

  private void sweepStores(Timer from, long now, List<InFlightMessage> kept) {
    Backlog backlog = contents.backlog;
    List<Timer> timers = backlog.timers(Timer.Kind.EXPIRY, from, PER_STEP + 1);
    long bytes = 0;
    for (int i = 0; i < timers.size(); i++) {
      Timer timer = timers.get(i);
      if (timer.time() > now) {
        contents.setTimers(timer.key(), timer.time(), 0);
        break;
      }
      sweepFrom = timer;
      if (i == PER_STEP || bytes >= BYTES_PER_STEP) {
        return;
      }
      // If it cannot be read, the rest go on, and the next sweep comes back to it.
      sweepFrom = timer.next();
      bytes += takeOut(timer, now, kept);
    }
    sweepFrom = null;
    lastSweepMillis = now;
  }

  /** Returns the heap that this has put in flight. */
  private long takeOut(Timer timer, long now, List<InFlightMessage> kept) {
    Backlog backlog = contents.backlog;
    long otherwise = contents.nextExpiry;
    contents.nextExpiry = timer.time();
    StoredEntry stored = backlog.find(timer.key());
    long bytes = 0;
    if (stored != null && backlog.isUnclaimed(stored)) {
      if (backlog.mayKeepExpired(stored)) {
        bytes = takeOut(backlog.load(List.of(stored)).get(0), now, kept);
      } else {
        contents.discard(stored);
        countDiscarded();
      }
    }
    contents.nextExpiry = otherwise;
    return bytes;
  }

  private long takeOut(QueueEntry entry, long now, List<InFlightMessage> kept) {
    if (!isKept(entry)) {
      expire(entry);
      return 0;
    }
    contents.claim(entry);
    kept.add(new InFlightMessage(contents.queue, entry, 0, null, now));
    return entry.cost();
  }
}
