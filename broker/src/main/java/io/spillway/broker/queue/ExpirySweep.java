package io.spillway.broker.queue;

import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.statistics.QueueCounters;
import io.spillway.store.index.Timer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes expired messages out of one queue in the background. A message that is bound for the expiry
 * queue stays in its place, hidden from consumers, until the sweep hands it to the {@link
 * SpillMonitors}. Any other is discarded by the sweep or by the first search that finds it.
 */
final class ExpirySweep {
  private static final int PER_STEP = 256;
  private static final int BYTES_PER_STEP = 512 << 10;

  /** Consumers never get an expired message, so sweeping need not be prompt. */
  private static final long SWEEP_MILLIS = 1000;

  private final QueueContents contents;
  private final InFlightMessages inFlight;
  private final MessageCache cache;
  private final Backlog backlog;
  private final Timers timers;
  private final QueueCounters counters;
  private @Nullable Timer sweepFrom;
  private long lastSweepMillis;
  private boolean inCache;

  ExpirySweep(
      QueueContents contents,
      InFlightMessages inFlight,
      MessageCache cache,
      Backlog backlog,
      Timers timers,
      QueueCounters counters) {
    this.contents = contents;
    this.inFlight = inFlight;
    this.cache = cache;
    this.backlog = backlog;
    this.timers = timers;
    this.counters = counters;
  }

  /** Returns when there is next something to do. */
  long next() {
    return sweepFrom != null ? 0 : Math.max(timers.nextExpiry(), lastSweepMillis + SWEEP_MILLIS);
  }

  /** Takes out some of the expired messages, and adds those that are to be kept to a list. */
  void sweep(long now, List<InFlightMessage> kept) {
    lastSweepMillis = Math.min(lastSweepMillis, now); // The clock may have gone back.
    if (next() > now) {
      return;
    }
    if (sweepFrom == null) {
      timers.setNextExpiry(Timers.NEVER);
      sweepFrom = Timer.FIRST;
      inCache = true;
    }
    if (inCache) {
      inCache = !sweepCache(now, kept);
    }
    if (!inCache) {
      sweepStores(sweepFrom, now, kept);
    }
  }

  /** Tells whether the whole cache has been swept. */
  private boolean sweepCache(long now, List<InFlightMessage> kept) {
    long bytes = 0;
    for (QueueEntry entry : cache.entries()) {
      if (!entry.hasExpired(now)) {
        timers.add(entry.key(), entry.message().expiration(), 0);
      } else if (bytes >= BYTES_PER_STEP) {
        return false;
      } else {
        bytes += takeOut(entry, now, kept);
      }
    }
    return true;
  }

  private void sweepStores(Timer from, long now, List<InFlightMessage> kept) {
    List<Timer> expiries = backlog.timers(Timer.Kind.EXPIRY, from, PER_STEP + 1);
    long bytes = 0;
    for (int i = 0; i < expiries.size(); i++) {
      Timer timer = expiries.get(i);
      if (timer.time() > now) {
        timers.add(timer.key(), timer.time(), 0);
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

  /** Returns the heap that the message takes if it has gone into flight, and otherwise 0. */
  private long takeOut(Timer timer, long now, List<InFlightMessage> kept) {
    long otherwise = timers.nextExpiry();
    timers.setNextExpiry(timer.time());
    StoredEntry stored = backlog.find(timer.key());
    long bytes = 0;
    if (stored != null && backlog.isUnclaimed(stored)) {
      if (backlog.mayKeepExpired(stored) || counters.isWatched()) {
        bytes = takeOut(backlog.load(stored), now, kept);
      } else {
        contents.expireUnread(stored);
      }
    }
    timers.setNextExpiry(otherwise);
    return bytes;
  }

  private long takeOut(QueueEntry entry, long now, List<InFlightMessage> kept) {
    if (!backlog.keepsExpired(entry)) {
      contents.expire(entry);
      return 0;
    }
    kept.add(inFlight.claim(entry, now));
    return entry.cost();
  }
}
