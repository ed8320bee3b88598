package io.spillway.broker.admin;

import io.spillway.admin.DeadLetterGroup;
import io.spillway.admin.DeadLetterPage;
import io.spillway.broker.transaction.DeadLetterMarks;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Groups one page of dead letters by origin and reason, in bounded heap. Used by one thread. */
final class DeadLetterGroups {
  private static final int MAX_GROUPS = 100;

  /** Any sender can write these properties. A longer one is grouped by its start. */
  private static final int MAX_VALUE_CHARS = 2048;

  /** With every character escaped, it is still within the limit of a {@code LIKE} pattern. */
  private static final int START_CHARS = 480;

  private record Mark(String text, boolean isStart) {}

  private record Key(
      @Nullable Mark queue,
      @Nullable Mark destination,
      @Nullable Mark subscription,
      @Nullable Mark clientId,
      @Nullable Mark reason) {}

  private static final class Tally {
    long messages;
    long firstSent;
    long lastSent;
  }

  private final Map<Key, Tally> groups = new LinkedHashMap<>();

  /** Counts a letter, unless the page has no room for its group. */
  boolean offer(EncodedMessage letter) {
    Mark queue = mark(letter, DeadLetterMarks.QUEUE);
    var key =
        new Key(
            queue,
            queue == null ? mark(letter, DeadLetterMarks.DESTINATION) : null,
            mark(letter, DeadLetterMarks.SUBSCRIPTION),
            mark(letter, DeadLetterMarks.CLIENT_ID),
            mark(letter, DeadLetterMarks.REASON));
    if (groups.size() == MAX_GROUPS && !groups.containsKey(key)) {
      return false;
    }
    Tally tally = groups.computeIfAbsent(key, unused -> new Tally());
    tally.messages++;
    long sent = letter.timestamp();
    if (sent > 0) {
      tally.firstSent = tally.firstSent == 0 ? sent : Math.min(tally.firstSent, sent);
      tally.lastSent = Math.max(tally.lastSent, sent);
    }
    return true;
  }

  private static @Nullable Mark mark(EncodedMessage letter, String property) {
    if (!(letter.property(property) instanceof String value)) {
      return null;
    }
    boolean tooLong = value.length() > MAX_VALUE_CHARS;
    return new Mark(tooLong ? MessageViews.start(value, START_CHARS) : value, tooLong);
  }

  private static String textOf(@Nullable Mark mark) {
    return mark == null ? "" : mark.text + (mark.isStart ? "..." : "");
  }

  DeadLetterPage toPage(String next) {
    return new DeadLetterPage(
        groups.entrySet().stream()
            .map(each -> describe(each.getKey(), each.getValue()))
            .sorted(Comparator.comparingLong(DeadLetterGroup::messages).reversed())
            .toList(),
        next);
  }

  private static DeadLetterGroup describe(Key key, Tally tally) {
    return new DeadLetterGroup(
        textOf(key.queue),
        textOf(key.destination),
        textOf(key.subscription),
        textOf(key.clientId),
        textOf(key.reason),
        selectorOf(key),
        tally.messages,
        tally.firstSent,
        tally.lastSent);
  }

  private static String selectorOf(Key key) {
    List<String> terms = new ArrayList<>();
    terms.add(term(DeadLetterMarks.QUEUE, key.queue));
    if (key.queue == null) {
      terms.add(term(DeadLetterMarks.DESTINATION, key.destination));
    }
    if (key.queue == null || key.subscription != null || key.clientId != null) {
      terms.add(term(DeadLetterMarks.SUBSCRIPTION, key.subscription));
      terms.add(term(DeadLetterMarks.CLIENT_ID, key.clientId));
    }
    terms.add(term(DeadLetterMarks.REASON, key.reason));
    return String.join(" AND ", terms);
  }

  private static String term(String property, @Nullable Mark value) {
    if (value == null) {
      return property + " IS NULL";
    }
    String literal = value.text.replace("'", "''");
    return value.isStart
        ? property + " LIKE '" + literal.replaceAll("[%_!]", "!$0") + "%' ESCAPE '!'"
        : property + " = '" + literal + "'";
  }
}
