package io.spillway.simulation;

import io.spillway.broker.destination.Definition;
import io.spillway.testing.JournalContents;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
    CRASH_IN_BODY_FILE,
    BODY_SYNCED,
    BODY_ON_SECOND_MANAGER,
    BODY_DELETED,
    BODY_RECYCLED,
    BRANCH_RECOVERED,
    INDEX_DELETED,
    DISK_USE_CHECKED,
    CALL,
    FAULT
  }

  private final long[] counts = new long[Event.values().length];
  private final Set<Class<?>> unwritten = new HashSet<>(JournalContents.ALL_KINDS);

  Coverage() {
    // Only a deep last-value queue writes this one. LastValueKillTest covers it.
    unwritten.remove(Definition.LastValues.class);
  }

  void add(Event event) {
    counts[event.ordinal()]++;
  }

  long count(Event event) {
    return counts[event.ordinal()];
  }

  /** Notes the kinds of command and definition in the files that a process has left. */
  void addContentsOf(Machine machine) {
    for (Path directory : List.of(Machine.JOURNAL, Machine.SPILL)) {
      if (!unwritten.isEmpty() && machine.disk.exists(directory)) {
        unwritten.removeAll(JournalContents.kindsIn(machine.disk, directory));
      }
    }
  }

  /** Returns the kinds of command and definition that no restart has found. */
  Set<Class<?>> unwrittenKinds() {
    return Set.copyOf(unwritten);
  }

  @Override
  public String toString() {
    return Arrays.stream(Event.values())
        .map(event -> event + "=" + count(event))
        .toList()
        .toString();
  }
}
