package io.spillway.simulation;

import io.spillway.store.command.Command;
import io.spillway.testing.JournalContents;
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
    BRANCH_RECOVERED,
    INDEX_DELETED,
    DISK_USE_CHECKED,
    CALL,
    FAULT
  }

  private final long[] counts = new long[Event.values().length];
  private final Set<Class<?>> unwritten =
      new HashSet<>(List.of(Command.class.getPermittedSubclasses()));

  void add(Event event) {
    counts[event.ordinal()]++;
  }

  long count(Event event) {
    return counts[event.ordinal()];
  }

  /** Notes the types of command in the journal that a process has left. */
  void addCommandsOf(Machine machine) {
    if (!unwritten.isEmpty()) {
      JournalContents.of(machine.disk, Machine.JOURNAL)
          .forEach(command -> unwritten.remove(command.getClass()));
    }
  }

  /** Returns the types of command that no restart has had to read. */
  Set<Class<?>> unwrittenCommands() {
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
