package io.spillway.broker.queue;

import io.spillway.store.index.DelayCount;
import io.spillway.store.index.Timer;
import java.util.Comparator;
import java.util.List;

/** Ends the delays of one queue's messages, from its time-ordered tree. */
final class Timers {
  static final Timer NONE = new Timer(SpillMonitor.NEVER, 0);
  static final Comparator<Timer> ORDER =
      Comparator.comparingLong(Timer::time).thenComparingLong(Timer::key);

  private static final int PER_STEP = 256;
  private static final long RETRY_MILLIS = 1000;

  private final Contents contents;
  private long releasedUpTo;
  private boolean counting;

  Timers(Contents contents) {
    this.contents = contents;
  }

  /** Returns when there is next something to do. */
  long next() {
    return counting ? 0 : contents.nextDue.time();
  }

  /** Returns how many messages are delayed. If that takes long, the monitor finishes the count. */
  long delayed(long now) {
    counting = false;
    long count = 0;
    for (StorageTier tier :
        contents.hasDelays() ? contents.backlog.tiers() : List.<StorageTier>of()) {
      DelayCount.Reading reading = contents.backlog.delayedAfter(tier, now);
      count += reading.count();
      counting |= !reading.complete();
    }
    return count;
  }

  void goOnCounting(long now) {
    if (counting) {
      delayed(now);
    }
  }

  /** Has the delayed redeliveries, whose trees have been lost, looked for again in a while. */
  void retryDelayedRedeliveries(long now) {
    contents.setTimers(0, 0, now + RETRY_MILLIS);
  }

  /** Places some of the messages whose delays have ended, and tells whether any had. */
  boolean releaseDue(long now) {
    if (now < releasedUpTo) {
      // The clock went back. What it had released may since have been passed over as not yet due.
      contents.setTimers(0, 0, now);
    }
    releasedUpTo = Math.min(releasedUpTo, now);
    if (contents.nextDue.time() > now) {
      return false;
    }
    List<Timer> timers = contents.backlog.timers(Timer.Kind.DUE, contents.nextDue, PER_STEP + 1);
    int done = 0;
    for (; done < Math.min(timers.size(), PER_STEP) && timers.get(done).time() <= now; done++) {
      release(timers.get(done).key(), now);
    }
    contents.nextDue = done < timers.size() ? timers.get(done) : NONE;
    releasedUpTo = now;
    contents.delaysReleased();
    contents.head.trim();
    contents.consumers.wakeOne();
    return true;
  }

  private void release(long key, long now) {
    contents.endDelay(key);
    MessageCache head = contents.head;
    StoredEntry stored = contents.backlog.find(key);
    if (stored == null || !contents.backlog.isWaiting(stored, now)) {
      return;
    }
    QueueEntry readAhead = head.laneOf(key).find(key);
    if (readAhead != null) {
      contents.announce(readAhead, 0);
    } else if (!head.wouldKeep(key, QueueEntry.costOf(stored.indexed().size())) || !load(stored)) {
      contents.placeStored(key, stored.indexed().expiration());
    }
  }

  /** One that cannot be read takes its place on disk, and its consumer gets the error in turn. */
  private boolean load(StoredEntry stored) {
    QueueEntry entry;
    try {
      entry = contents.backlog.load(List.of(stored)).get(0);
    } catch (RuntimeException e) {
      return false;
    }
    contents.place(entry, 0);
    contents.head.trim();
    return true;
  }
}
