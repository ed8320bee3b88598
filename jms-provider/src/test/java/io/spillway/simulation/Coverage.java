package io.spillway.simulation;

import java.util.Arrays;

/** Counts what a run has met, so that a test can tell that it was not an easy one. */
final class Coverage {
  enum Event {
    POWER_CUT,
    KILL,
    ORDERLY_CLOSE,
    CRASH_IN_RECOVERY,
    CRASH_IN_CHECKPOINT,
    CRASH_IN_ROLL_OR_RECLAIM,
    CRASH_IN_CLOSE,
    CHECKPOINT,
    SEGMENT_FREED,
    SEGMENT_RECYCLED,
    BRANCH_RECOVERED,
    INDEX_DELETED,
    DISK_USE_CHECKED,
    CALL,
    FAULT
  }

  private final long[] counts = new long[Event.values().length];

  void add(Event event) {
    counts[event.ordinal()]++;
  }

  long count(Event event) {
    return counts[event.ordinal()];
  }

  @Override
  public String toString() {
    return Arrays.stream(Event.values())
        .map(event -> event + "=" + count(event))
        .toList()
        .toString();
  }
}
