package io.spillway.broker.transaction;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Counts the messages that a retry leaves, by their first few reasons. Used by one thread. */
public final class SkippedMessages {
  private static final int MAX_REASONS = 5;

  private final Map<String, Long> byReason = new LinkedHashMap<>();
  private long forOtherReasons;

  public void add(String reason) {
    if (byReason.size() < MAX_REASONS || byReason.containsKey(reason)) {
      byReason.merge(reason, 1L, Long::sum);
    } else {
      forOtherReasons++;
    }
  }

  public long count() {
    return byReason.values().stream().mapToLong(Long::longValue).sum() + forOtherReasons;
  }

  public List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    byReason.forEach((reason, count) -> sentences.add(staying(count) + ". " + reason));
    if (forOtherReasons > 0) {
      sentences.add(staying(forOtherReasons) + ", for other reasons.");
    }
    return List.copyOf(sentences);
  }

  private static String staying(long count) {
    return count == 1 ? "1 message stays" : String.format(Locale.ROOT, "%,d messages stay", count);
  }
}
