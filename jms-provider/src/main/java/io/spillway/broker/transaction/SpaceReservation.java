package io.spillway.broker.transaction;

import io.spillway.broker.queue.Load;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Storage;
import io.spillway.broker.queue.Ticket;
import io.spillway.config.WhenFull;
import io.spillway.link.BrokerException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Room held in several queues for one commit. It is taken one queue at a time: lock, check,
 * reserve, unlock. If any queue lacks room, all of it is released before the caller waits and
 * starts over, so nobody waits while holding any.
 */
final class SpaceReservation {
  static final SpaceReservation NONE = new SpaceReservation(List.of());

  private static final long RETRY_MILLIS = 1000;

  private final List<Map.Entry<MessageQueue, Load>> needs;

  private SpaceReservation(List<Map.Entry<MessageQueue, Load>> needs) {
    this.needs = needs;
  }

  static SpaceReservation acquire(Demand demand, Storage storage, Patience patience) {
    if (demand.isEmpty()) {
      return NONE;
    }
    demand.checkCanEverFit();
    var reservation = new SpaceReservation(demand.needs());
    var ticket = new Ticket(storage.takeNumbers(1), Thread.currentThread());
    Set<MessageQueue> lines = new HashSet<>();
    try {
      patience.until(() -> reservation.tryAll(ticket, lines), RETRY_MILLIS);
      return reservation;
    } finally {
      lines.forEach(queue -> queue.leaveLine(ticket));
    }
  }

  /** Takes again what a prepared branch had before a restart, even if a limit has been lowered. */
  static SpaceReservation restore(Demand demand) {
    var reservation = new SpaceReservation(demand.needs());
    reservation.needs.forEach(need -> need.getKey().reserve(need.getValue()));
    return reservation;
  }

  /** Returns null with everything reserved, or what is in the way with nothing reserved. */
  private @Nullable String tryAll(Ticket ticket, Set<MessageQueue> lines) {
    int reserved = 0;
    try {
      for (; reserved < needs.size(); reserved++) {
        MessageQueue queue = needs.get(reserved).getKey();
        String limit = queue.tryReserve(ticket, needs.get(reserved).getValue());
        if (limit != null) {
          lines.add(queue);
          return refusal(queue, limit);
        }
      }
      return null;
    } finally {
      if (reserved < needs.size()) {
        release(needs.subList(0, reserved));
      }
    }
  }

  private static String refusal(MessageQueue queue, String limit) {
    String full = queue + " is full (" + limit + ")";
    if (queue.settings().whenFull() == WhenFull.FAIL) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM, full + " and is set not to wait (whenFull=fail).");
    }
    return full;
  }

  void release() {
    release(needs);
  }

  private static void release(List<Map.Entry<MessageQueue, Load>> held) {
    for (Map.Entry<MessageQueue, Load> need : held) {
      need.getKey().release(need.getValue());
    }
  }
}
