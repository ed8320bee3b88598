package io.spillway.store.index;

import java.util.List;

/**
 * How many of one queue's delays have yet to end, without a scan for each question. It counts the
 * rows of the time-ordered tree that lie in a window. The window's start follows the clock, and its
 * end is pushed out once, so each row is visited at most twice. A queue that nobody asks about has
 * none.
 */
public final class DelayCount {
  private static final int ROWS_PER_STEP = 4096;
  private static final Timer END = new Timer(Long.MAX_VALUE, Long.MAX_VALUE);

  private Timer from = END;
  private Timer to = END;
  private long count;

  /**
   * An answer.
   *
   * @param complete false if one step was not enough, so that asking again gives a better one
   */
  public record Reading(long count, boolean complete) {
    public static final Reading NONE = new Reading(0, true);
  }

  /** Notes a row that has been added, with 1, or removed, with -1. */
  void changed(Timer row, int sign) {
    if (!isBefore(row, from) && isBefore(row, to)) {
      count += sign;
    }
  }

  Reading read(QueueIndex queue, long now) {
    var start = new Timer(now + 1, 0);
    if (isBefore(start, from) || !isBefore(start, to)) {
      from = start; // It is the first time, or the clock has gone back or past the whole window.
      to = start;
      count = 0;
    }
    boolean caughtUp = dropBefore(start, queue);
    if (isBefore(to, END)) {
      List<Timer> rows = queue.timers(Timer.Kind.DUE, to, ROWS_PER_STEP);
      count += rows.size();
      to = rows.size() < ROWS_PER_STEP ? END : rows.get(rows.size() - 1).next();
    }
    return new Reading(count, caughtUp && !isBefore(to, END));
  }

  private boolean dropBefore(Timer start, QueueIndex queue) {
    // The first row alone is enough to tell that no delay has ended, which is the usual case.
    for (int limit : new int[] {1, ROWS_PER_STEP}) {
      List<Timer> rows = queue.timers(Timer.Kind.DUE, from, limit);
      int ended = (int) rows.stream().filter(row -> isBefore(row, start)).count();
      count -= ended;
      if (ended < limit) {
        from = start;
        return true;
      }
      from = rows.get(ended - 1).next();
    }
    return false;
  }

  private static boolean isBefore(Timer one, Timer other) {
    return one.time() < other.time() || (one.time() == other.time() && one.key() < other.key());
  }
}
