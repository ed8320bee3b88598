package io.spillway.broker.queue;

import io.spillway.store.index.DelayCount;
import io.spillway.store.index.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Ends the delays of one queue's messages, and expires them, from its time-ordered trees. */
final class Timers {
  static final Timer NONE = new Timer(SpillMonitor.NEVER, 0);

  private static final Comparator<Timer> ORDER =
      Comparator.comparingLong(Timer::time).thenComparingLong(Timer::key);
  private static final int PER_STEP = 256;

  /** Consumers never get an expired message. Sweeping only frees room, so it need not be prompt. */
  private static final long SWEEP_MILLIS = 1000;

  private final Contents contents;
  private final Backlog backlog;
  private @Nullable Timer sweepFrom;
  private long releasedUpTo;
  private boolean counting;

  Timers(Contents contents) {
    this.contents = contents;
    this.backlog = contents.backlog;
  }

  /** Returns when there is next something to do. */
  long next() {
    return sweepFrom != null || counting
        ? 0
        : Math.min(contents.nextDue.time(), contents.nextExpiry);
  }

  /** Returns how many messages are delayed. If that takes long, the monitor finishes the count. */
  long delayed(long now) {
    counting = false;
    long count = 0;
    for (Home home : contents.mayHaveDelays ? backlog.homes() : List.<Home>of()) {
      DelayCount.Reading reading = backlog.delayedAfter(home, now);
      count += reading.count();
      counting |= !reading.complete();
    }
    contents.mayHaveDelays = count > 0 || counting;
    return count;
  }

  void goOnCounting(long now) {
    if (counting) {
      delayed(now);
    }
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
    contents.nextDue = visit(Timer.Kind.DUE, contents.nextDue, now, entry -> release(entry, now));
    releasedUpTo = now;
    contents.head.trim();
    contents.consumers.wakeOne();
    return true;
  }

  private void release(StoredEntry entry, long now) {
    Head head = contents.head;
    if (!backlog.isWaiting(entry, now) || head.laneOf(entry.key()).find(entry.key()) != null) {
      return;
    }
    if (head.wouldKeep(entry.key(), QueueEntry.costOf(entry.indexed().size()))) {
      contents.place(backlog.load(List.of(entry)).get(0), 0);
      head.trim();
    } else {
      contents.placeFrom(entry.key());
    }
  }

  /** Discards some of the messages that have expired. */
  void sweep(long now) {
    if (sweepFrom == null && contents.nextExpiry > now) {
      return;
    }
    if (sweepFrom == null) {
      contents.nextExpiry = SpillMonitor.NEVER;
      sweepFrom = Timer.FIRST;
      sweepHead(now);
    }
    Timer next =
        visit(
            Timer.Kind.EXPIRY,
            sweepFrom,
            now,
            entry -> {
              if (backlog.isUnclaimed(entry)) {
                contents.discard(entry);
              }
            });
    sweepFrom = next.time() <= now ? next : null;
    if (sweepFrom == null) {
      contents.nextExpiry =
          Math.max(now + SWEEP_MILLIS, Math.min(contents.nextExpiry, next.time()));
    }
  }

  private void sweepHead(long now) {
    for (QueueEntry entry : contents.head.entries()) {
      if (entry.hasExpired(now)) {
        contents.discard(entry);
      } else {
        contents.setTimers(entry.key(), entry.message().expiration(), 0);
      }
    }
  }

  /** Acts on some timers that are up, over both stores in time order, and returns the next one. */
  private Timer visit(Timer.Kind kind, Timer from, long now, Consumer<StoredEntry> action) {
    List<Timer> timers = new ArrayList<>();
    backlog.homes().forEach(home -> timers.addAll(backlog.timers(home, kind, from, PER_STEP + 1)));
    timers.sort(ORDER);
    for (int i = 0; i < timers.size(); i++) {
      Timer timer = timers.get(i);
      if (i == PER_STEP || timer.time() > now) {
        return timer;
      }
      StoredEntry entry = backlog.find(timer.key());
      if (entry != null) {
        action.accept(entry);
      }
    }
    return NONE;
  }
}
