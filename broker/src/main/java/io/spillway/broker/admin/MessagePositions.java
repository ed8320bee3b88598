package io.spillway.broker.admin;

import io.spillway.admin.Selection;
import io.spillway.config.Printable;
import io.spillway.store.index.MessageKey;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A message's key as text for people and URLs: its priority, a hyphen, and its sequence. */
final class MessagePositions {
  private static final Pattern FORM = Pattern.compile("([0-9])-([0-9]{1,17})");
  private static final Pattern AS_OF = Pattern.compile("([0-9a-f]{1,16})\\.([0-9]{1,18})");

  private MessagePositions() {}

  static String format(long key) {
    return (MessageKey.BUCKETS - 1 - MessageKey.bucket(key)) + "-" + MessageKey.sequence(key);
  }

  static long parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw Refusal.badRequest(
          Printable.quote(text)
              + " is not a position. Give one from a page of messages, such as 4-1207.");
    }
    return MessageKey.of(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)));
  }

  /** Returns the position in a {@link Selection}, which is empty if that has none. */
  static String withoutAsOf(String position) {
    return position.split("@", 2)[0];
  }

  static String formatAsOf(String runId, long lastSequence) {
    return runId + "." + lastSequence;
  }

  /** Returns the last sequence. After a crash, new messages can get sequences that were in use. */
  static long parseAsOf(String text, String runId) {
    Matcher parts = AS_OF.matcher(text);
    if (!parts.matches()) {
      throw Refusal.badRequest(Printable.quote(text) + " is not the 'asOf' of a preview.");
    }
    if (!parts.group(1).equals(runId)) {
      throw Refusal.conflict(
          "The broker has restarted since these messages were counted, and has done nothing. Look at the queue again.");
    }
    return Long.parseLong(parts.group(2));
  }
}
