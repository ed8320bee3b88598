package io.spillway.server.cli;

import io.spillway.admin.Selection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which messages an admin command is about. Exactly one must be given: none is a default. */
final class SelectionOptions {
  @Option(names = "--all", required = true, description = "Every waiting or delayed message.")
  private boolean all;

  @Option(
      names = "--selector",
      required = true,
      paramLabel = "SELECTOR",
      description = "Those that match.")
  private String selector = "";

  @Option(
      names = "--message-id",
      required = true,
      paramLabel = "ID",
      description = "The one with this JMSMessageID.")
  private @Nullable String messageId;

  @Option(
      names = "--position",
      required = true,
      paramLabel = "POSITION",
      description = "The one at a position that 'messages' shows.")
  private @Nullable String position;

  Selection selection() {
    if (messageId != null) {
      return Selection.withId(messageId);
    }
    if (position != null) {
      return Selection.at(position);
    }
    if (!all && selector.isBlank()) {
      // A shell variable that was never set must not select everything.
      throw new IllegalArgumentException(
          "The selector is empty. To mean every message, say --all.");
    }
    return Selection.matching(selector);
  }
}
