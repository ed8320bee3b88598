package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.WhenFull;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Room held in several queues for one commit. It is taken one queue at a time: lock, check,
 * reserve, unlock. If any queue lacks room, all of it is released before the caller waits and
 * starts over, so nobody waits while holding any. Owned by the committing thread, and then by the
 * one that makes the commit take effect.
 */
final class SpaceReservation {
  static final SpaceReservation NONE = new SpaceReservation();

  private final Map<MessageQueue, CountAndBytes> held = new HashMap<>();
  private long dropped;

  private SpaceReservation() {}

  static SpaceReservation acquire(SpaceDemand demand, SendWaiter waiter) {
    if (demand.isEmpty()) {
      return NONE;
    }
    demand.checkCanEverFit();
    var reservation = new SpaceReservation();
    Map<MessageQueue, CountAndBytes> needs = demand.needs();
    waiter.until(SendWaiter.Resource.QUEUE_QUOTA, wait -> reservation.tryAll(needs, wait));
    return reservation;
  }

  /** Takes again what a prepared branch had before a restart, even if a limit has been lowered. */
  static SpaceReservation restore(SpaceDemand demand) {
    var reservation = new SpaceReservation();
    reservation.held.putAll(demand.needs());
    reservation.held.forEach((queue, room) -> queue.quota().reserve(room));
    return reservation;
  }

  /** Returns null with everything reserved, or what is in the way with nothing reserved. */
  private @Nullable String tryAll(Map<MessageQueue, CountAndBytes> needs, SendWaiter.Wait wait) {
    try {
      for (Map.Entry<MessageQueue, CountAndBytes> need : needs.entrySet()) {
        MessageQueue queue = need.getKey();
        String limit = queue.quota().tryReserve(wait.ticket(), need.getValue(), () -> dropped++);
        if (limit != null) {
          wait.joinedLineAt(queue);
          return refusal(queue, limit);
        }
        held.put(queue, need.getValue());
      }
      return null;
    } finally {
      if (held.size() < needs.size()) {
        release();
      }
    }
  }

  private static String refusal(MessageQueue queue, String limit) {
    String full = queue + " is full (" + limit + ")";
    if (queue.settings().whenFull() == WhenFull.FAIL) {
      throw BrokerErrors.noRoom(full + " and is set not to wait (whenFull=fail).");
    }
    return full;
  }

  /** Returns how many messages were dropped to make this room ({@code whenFull=dropOldest}). */
  long dropped() {
    return dropped;
  }

  /** Adds messages to a queue out of the room held there. Room that a removal frees is held too. */
  void spend(MessageQueue queue, Runnable change) {
    CountAndBytes room = held.get(queue);
    if (room == null) {
      change.run();
    } else {
      held.put(queue, room.minus(queue.quota().spendReserved(change)));
    }
  }

  /** As {@link MessageQueue#offer}, out of the room held there. */
  boolean offer(MessageQueue queue, QueueEntry entry) {
    if (!held.containsKey(queue)) {
      return queue.offer(entry);
    }
    var kept = new AtomicBoolean();
    spend(queue, () -> kept.set(queue.offer(entry)));
    return kept.get();
  }

  /** Gives back whatever has not been spent. It may be called again. */
  void release() {
    if (!held.isEmpty()) {
      held.forEach((queue, room) -> queue.quota().release(room));
      held.clear();
    }
  }
}
