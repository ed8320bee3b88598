package io.spillway.replication;

import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a follower's collector from the bodies that it has promised the leader to keep, until the
 * appends that point to them have been applied or can no longer be committed. Guarded by its
 * monitor.
 */
final class BodyPins {
  /** Stands for the append of a body that is sent ahead, and may never be pointed to. */
  static final long NO_APPEND_YET = Long.MAX_VALUE;

  /** A body that waits longer for its append is just sent again. */
  private static final long AHEAD_MILLIS = 120_000;

  private final BodyStore bodies;
  private final long openedNanos = System.nanoTime();
  private final Map<BodyPointer, Pin> pins = new HashMap<>();

  /**
   * Promises that were made before the store was opened are forgotten, so this keeps every file.
   */
  private Pin everything;

  private record Pin(long term, long append, long sinceNanos, BodyStore.Hold hold) {
    boolean isPassedBy(long appliedTerm, long lastAppend) {
      return appliedTerm > term || (appliedTerm == term && lastAppend >= append);
    }
  }

  BodyPins(BodyStore bodies, boolean following) {
    this.bodies = bodies;
    this.everything =
        new Pin(
            Long.MAX_VALUE,
            NO_APPEND_YET,
            openedNanos,
            following ? bodies.pauseDeletion() : BodyStore.Hold.NONE);
  }

  synchronized void pin(BodyPointer body, long term, long append) {
    Pin old = pins.get(body);
    boolean later =
        old == null
            || term > old.term()
            || old.append() == NO_APPEND_YET
            || (term == old.term() && append > old.append() && append != NO_APPEND_YET);
    if (later) {
      pins.put(
          body,
          new Pin(term, append, System.nanoTime(), old != null ? old.hold() : bodies.hold(body)));
    }
  }

  synchronized void release(long appliedTerm, long lastAppend, Peers peers) {
    if (everything.append() == NO_APPEND_YET) {
      // No promise can have been for an append that the leader had yet to make.
      peers
          .leader()
          .flatMap(leader -> peers.answerOf(leader.address()))
          .filter(answer -> answer.askedNanos() - openedNanos > 0)
          .map(Peers.Answer::report)
          .ifPresent(
              leader ->
                  everything =
                      new Pin(
                          leader.status().term(),
                          leader.lastAppend(),
                          openedNanos,
                          everything.hold()));
    }
    if (everything.isPassedBy(appliedTerm, lastAppend)) {
      everything.hold().close();
    }
    for (Map.Entry<BodyPointer, Pin> entry : List.copyOf(pins.entrySet())) {
      Pin pin = entry.getValue();
      if (pin.isPassedBy(appliedTerm, lastAppend)
          || (pin.append() == NO_APPEND_YET
              && Threads.millisSince(pin.sinceNanos()) > AHEAD_MILLIS)) {
        pins.remove(entry.getKey());
        pin.hold().close();
      }
    }
  }
}
