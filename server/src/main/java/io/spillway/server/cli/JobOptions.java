package io.spillway.server.cli;

import io.spillway.admin.Selection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which scheduled jobs a command is about. Exactly one must be given: none is a default. */
final class JobOptions {
  @Option(names = "--all", required = true, description = "Every job.")
  private boolean all;

  @Option(
      names = "--selector",
      required = true,
      paramLabel = "SELECTOR",
      description = "Those that match.")
  private String selector = "";

  @Option(names = "--id", required = true, paramLabel = "ID", description = "As 'jobs' shows it.")
  private @Nullable String id;

  /** Returns an empty selector only for every job. */
  String selector() {
    if (id != null) {
      return Selection.withId(id).selector();
    }
    if (!all && selector.isBlank()) {
      throw new IllegalArgumentException("The selector is empty. To mean every job, say --all.");
    }
    return selector;
  }
}
