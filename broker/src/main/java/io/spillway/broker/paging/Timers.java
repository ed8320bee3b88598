package io.spillway.broker.paging;

import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.Timer;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * When the next of a queue's delays ends, and when the next of its messages expires. The timers
 * themselves are in the stores' time-ordered trees, which are read only once that time has come.
 */
public final class Timers {
  /** The time of something that need never be done. */
  public static final long NEVER = Long.MAX_VALUE;

  public static final Timer NONE = new Timer(NEVER, 0);
  public static final Comparator<Timer> ORDER =
      Comparator.comparingLong(Timer::time).thenComparingLong(Timer::key);

  private static final int PER_STEP = 256;

  private final Backlog backlog;
  private Timer nextDue = NONE;
  private long nextExpiry = NEVER;
  private long releasedUpTo;
  private boolean counting;

  public Timers(Backlog backlog) {
    this.backlog = backlog;
  }

  /** Returns a timer before which no delay ends. */
  public Timer nextDue() {
    return nextDue;
  }

  public boolean hasDelays() {
    return nextDue.time() != NEVER;
  }

  /** Returns a time before which no message expires. */
  public long nextExpiry() {
    return nextExpiry;
  }

  public void setNextExpiry(long millis) {
    nextExpiry = millis;
  }

  /** Notes when a message expires and when its delay ends. Either is 0 if it has none. */
  public void add(long key, long expiration, long notBefore) {
    if (expiration != 0) {
      nextExpiry = Math.min(nextExpiry, expiration);
    }
    if (notBefore != 0
        && (notBefore < nextDue.time() || (notBefore == nextDue.time() && key < nextDue.key()))) {
      nextDue = new Timer(notBefore, key);
    }
  }

  /** Has the stores' timers read again: every expiry, and the delays from a given one on. */
  public void rereadFrom(Timer firstDue) {
    nextExpiry = 0;
    nextDue = firstDue;
  }

  /** Tells whether a delay may have ended. */
  public boolean isAnyDue(long now) {
    if (now < releasedUpTo) {
      // The clock went back, so a released message may since have been skipped as not yet due.
      add(0, 0, now);
      releasedUpTo = now;
    }
    return nextDue.time() <= now;
  }

  /** Passes on the keys of the next few messages whose delays have ended. */
  public void releaseDue(long now, LongConsumer release) {
    List<Timer> timers = backlog.timers(Timer.Kind.DUE, nextDue, PER_STEP + 1);
    int done = 0;
    for (; done < Math.min(timers.size(), PER_STEP) && timers.get(done).time() <= now; done++) {
      release.accept(timers.get(done).key());
    }
    nextDue = done < timers.size() ? timers.get(done) : NONE;
    releasedUpTo = now;
  }

  /** Returns how many messages are delayed. A long count is made in steps, one for each call. */
  public long countDelayed(long now) {
    counting = false;
    long count = 0;
    for (StorageTier tier : hasDelays() ? backlog.tiers() : List.<StorageTier>of()) {
      DelayCount.Reading reading = backlog.delayedAfter(tier, now);
      count += reading.count();
      counting |= !reading.complete();
    }
    return count;
  }

  /** Tells whether the last {@link #countDelayed} was left unfinished. */
  public boolean isCounting() {
    return counting;
  }
}
