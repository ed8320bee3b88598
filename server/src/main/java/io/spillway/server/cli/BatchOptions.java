package io.spillway.server.cli;

import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Says which messages of which queue an admin command takes away, and at most how many. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BatchOptions {
  @Mixin private QueueOptions queue;

  @ArgGroup(multiplicity = "1")
  private SelectionOptions which;

  @Option(names = "--limit", paramLabel = "N", description = "No more than this many.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--dry-run", description = "Says what it would do, and does nothing.")
  private boolean dryRun;

  boolean isDryRun() {
    return dryRun;
  }

  QueueRef queue() {
    return queue.ref();
  }

  Selection selection() {
    return which.selection().atMost(limit);
  }

  /** Whether the queue was meant to end up empty, given how many messages were taken. */
  boolean shouldEmptyQueue(long taken) {
    return which.selection().equals(Selection.ALL) && taken < limit;
  }
}
