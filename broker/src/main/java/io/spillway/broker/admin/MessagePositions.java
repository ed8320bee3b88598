package io.spillway.broker.admin;

import io.spillway.config.Printable;
import io.spillway.store.index.MessageKey;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A message's key as text for people and URLs: its priority, a hyphen, and its sequence. */
final class MessagePositions {
  private static final Pattern FORM = Pattern.compile("([0-9])-([0-9]{1,17})");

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
}
