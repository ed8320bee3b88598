package io.spillway.broker.statistics;

import io.spillway.admin.Counters;
import java.util.List;
import java.util.function.ToLongFunction;

/** A way in which a message leaves the usual path, which is counted and logged. */
public enum MessageEvent {
  EXPIRED("Expired"),
  DEAD_LETTERED("Dead-lettered"),
  REDELIVERED("Redelivered"),
  DROPPED("Dropped"),
  REFUSED("Refused");

  static final List<MessageEvent> ALL = List.of(values());

  private final String adjective;

  MessageEvent(String adjective) {
    this.adjective = adjective;
  }

  /** Returns what the log calls such messages. */
  String adjective() {
    return adjective;
  }

  static Counters countersOf(ToLongFunction<MessageEvent> count) {
    return new Counters(
        count.applyAsLong(EXPIRED),
        count.applyAsLong(DEAD_LETTERED),
        count.applyAsLong(REDELIVERED),
        count.applyAsLong(DROPPED),
        count.applyAsLong(REFUSED));
  }
}
