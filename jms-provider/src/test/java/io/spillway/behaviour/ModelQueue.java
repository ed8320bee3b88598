package io.spillway.behaviour;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a queue or subscription should do, said as simply as possible: one sorted set, scanned. */
final class ModelQueue {
  static final int MAX_DELIVERIES = 3;

  private final TreeSet<Entry> waiting =
      new TreeSet<>(
          Comparator.comparingInt((Entry entry) -> -entry.sent().priority())
              .thenComparingLong(Entry::sequence));
  private final Map<String, Taker> groups = new HashMap<>();
  private final long redeliveryDelayMillis;
  private long lastSequence;
  private int inFlight;

  /** A message as it was sent. Its times are in epoch milliseconds. */
  record Sent(int number, int priority, String colour, String group, long dueAt, long expiresAt) {
    String correlationId() {
      return "c" + number % 50;
    }
  }

  record Entry(Sent sent, long sequence, int deliveries, long dueAt) {}

  /** A selector, and the same condition in Java. */
  record Filter(String selector, Predicate<Entry> condition) {}

  /**
   * A consumer. Its groups stay its session's until it is closed and their messages are settled.
   */
  static final class Taker {
    final Object session;
    final Filter filter;
    boolean closed;
    int unsettled;

    Taker(Object session, Filter filter) {
      this.session = session;
      this.filter = filter;
    }

    boolean keepsOut(Taker other) {
      return other != this && (!closed || (unsettled > 0 && session != other.session));
    }
  }

  ModelQueue(long redeliveryDelayMillis) {
    this.redeliveryDelayMillis = redeliveryDelayMillis;
  }

  void add(Sent sent) {
    waiting.add(new Entry(sent, ++lastSequence, 0, sent.dueAt()));
  }

  List<Integer> browse(Filter filter, long now) {
    return available(filter, now).map(entry -> entry.sent().number()).toList();
  }

  /** Returns null if there is nothing for this consumer. */
  Entry take(Taker taker, long now) {
    Entry entry =
        available(taker.filter, now)
            .filter(each -> !groups.getOrDefault(each.sent().group(), taker).keepsOut(taker))
            .filter(each -> !waitsForRedelivery(each, now))
            .findFirst()
            .orElse(null);
    if (entry != null) {
      waiting.remove(entry);
      inFlight++;
      if (entry.sent().group() != null) {
        groups.put(entry.sent().group(), taker);
        taker.unsettled++;
      }
    }
    return entry;
  }

  private boolean waitsForRedelivery(Entry entry, long now) {
    String group = entry.sent().group();
    return group != null
        && waiting.headSet(entry).stream()
            .filter(earlier -> earlier.deliveries() > 0 && earlier.dueAt() > now)
            .filter(earlier -> now < earlier.sent().expiresAt())
            .anyMatch(earlier -> group.equals(earlier.sent().group()));
  }

  private Stream<Entry> available(Filter filter, long now) {
    return waiting.stream()
        .filter(entry -> entry.dueAt() <= now && now < entry.sent().expiresAt())
        .filter(filter.condition());
  }

  void acknowledge(Taker taker, Entry entry) {
    inFlight--;
    taker.unsettled -= entry.sent().group() == null ? 0 : 1;
  }

  /** Takes a message back, and tells whether it has become a dead letter instead. */
  boolean giveBack(Taker taker, Entry entry, long now) {
    acknowledge(taker, entry);
    int deliveries = entry.deliveries() + 1;
    if (deliveries >= MAX_DELIVERIES) {
      return now < entry.sent().expiresAt();
    }
    long dueAt = now + (redeliveryDelayMillis << entry.deliveries());
    waiting.add(new Entry(entry.sent(), entry.sequence(), deliveries, dueAt));
    return false;
  }

  long depth(long now) {
    return inFlight + waiting.stream().filter(entry -> now < entry.sent().expiresAt()).count();
  }
}
