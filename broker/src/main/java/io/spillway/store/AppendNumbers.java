package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.store.command.AppendNumberCommand;
import io.spillway.store.command.Command;
import io.spillway.store.index.IndexVisitor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the appends of a cluster's store, and on the leader hands them to the {@link Replicator}.
 * Changed under the lock of the {@link IndexedLog}.
 */
final class AppendNumbers {
  private final Journal journal;
  private final @Nullable Replicator replicator;
  private volatile long last;

  AppendNumbers(Journal journal, long last, @Nullable Replicator replicator) {
    this.journal = journal;
    this.last = last;
    this.replicator = replicator;
    if (replicator != null) {
      replicator.resumeAfter(last);
      journal.setWriteBarrier(() -> replicator.await(last()));
    }
  }

  /** Returns the number of the last replicated append, or 0 if there has been none. */
  long last() {
    return last;
  }

  boolean isLeading() {
    return replicator != null;
  }

  Durability durability() {
    return replicator == null
        ? new Durability.OnDisk(journal)
        : new Durability.OnMajority(replicator, this);
  }

  /** Returns an append as the journal is to have it, which is with its number at the end. */
  List<Command> numbered(long number, List<Command> commands) {
    last = number;
    journal.markReplicated();
    List<Command> numbered = new ArrayList<>(commands.size() + 1);
    numbered.addAll(commands);
    numbered.add(new AppendNumberCommand(number));
    return numbered;
  }

  /** Makes the leader's next append, replicates it, and returns its number. */
  long lead(List<Command> commands, Consumer<List<Command>> append) {
    if (!commands.isEmpty()) {
      long number = last + 1;
      List<Command> appended = List.of();
      try {
        append.accept(numbered(number, commands));
        appended = commands;
      } finally {
        // The write barrier waits for this number now, so it is replicated even if it is empty.
        requireNonNull(replicator).append(number, List.copyOf(appended));
      }
    }
    return last;
  }

  /**
   * Returns what to append before a checkpoint. Only the last segment is sure to be kept after one,
   * and a rebuild must still find the last number.
   */
  List<Command> beforeCheckpoint(IndexVisitor index) {
    return last == 0
            || Position.segment(index.lastAppendLocation()) == Position.segment(journal.end())
        ? List.of()
        : List.of(new AppendNumberCommand(last));
  }
}
