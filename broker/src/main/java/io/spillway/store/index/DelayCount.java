package io.spillway.store.index;

import java.util.List;

/**
 * Counts a queue's delayed messages without a full scan each time. It keeps a count of the due-time
 * rows that lie in a window. The window's start follows the clock, and its end advances through the
 * tree once, so each row is visited at most twice. A queue has one only once it is asked.
 */
public final class DelayCount {
  private static final int ROWS_PER_STEP = 4096;
  private static final Timer END = new Timer(Long.MAX_VALUE, Long.MAX_VALUE);

  private Timer from = END;
  private Timer to = END;
  private long count;

  /**
   * A count of delayed messages.
   *
   * @param complete false if the scan has not finished, so that asking again gives a better count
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
      from = start; // The first call, or the clock has gone back or passed the window.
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
