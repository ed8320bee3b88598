package io.spillway.broker.transaction;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.AckTimer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.config.Units;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a unit of work knows about {@code ackTimeout}: when to look for overdue messages, and which
 * have gone back without their application having been told. It exists only once the unit has had a
 * message from a queue with a timeout. Guarded by that unit.
 */
final class AckTimeouts {
  private static final int MAX_REMEMBERED = 1024;

  private final AckTimer timer;
  private final AckTimer.Holder holder;

  /** The sessions whose consumers took the messages. An XA branch may have several. */
  private final Set<Long> sessionIds = new HashSet<>(2);

  private final Set<MessageName> returned = new LinkedHashSet<>(2);
  private boolean forgotSome;
  private long checkAtMillis = Timers.NEVER;
  private long shortestTimeoutMillis = Long.MAX_VALUE;
  private long restartedAtMillis;
  private @Nullable String cause;

  AckTimeouts(AckTimer timer, AckTimer.Holder holder) {
    this.timer = timer;
    this.holder = holder;
  }

  /** Starts a message's time, which does not include its wait in a client's buffer. */
  Receipt start(Receipt message, long sessionId) {
    Receipt held = message.deliveredAt(timer.now());
    shortestTimeoutMillis =
        Math.min(shortestTimeoutMillis, message.queue().settings().ackTimeout().toMillis());
    sessionIds.add(sessionId);
    returned.remove(MessageName.of(held));
    // An acknowledgement leaves the timer alone, so most messages cost it nothing.
    if (AckDeadlines.of(held) < checkAtMillis) {
      checkAt(AckDeadlines.of(held));
    }
    return held;
  }

  /** Gives every message its time again, or the shortest of their times if those differ. */
  void restart() {
    restartedAtMillis = isWatching() ? timer.now() : 0;
  }

  /** Puts off the next check if a restart has left time, and tells whether it has. */
  boolean postpone(long now) {
    boolean early = restartedAtMillis != 0 && now - restartedAtMillis < shortestTimeoutMillis;
    if (early) {
      checkAt(restartedAtMillis + shortestTimeoutMillis);
    }
    return early;
  }

  boolean isWatching() {
    return checkAtMillis != Timers.NEVER;
  }

  void checkAt(long millis) {
    checkAtMillis = millis;
    if (isWatching()) {
      timer.watch(holder, millis);
    } else {
      timer.cancel(holder);
    }
  }

  /**
   * Gives back some of the overdue messages. Returns true if others are overdue that cannot be
   * found one by one, so that all the work must be undone.
   */
  boolean returnOverdue(PendingWork pending, MessageRelease release, long now) {
    List<Receipt> overdue = new ArrayList<>();
    try {
      pending.removeOverdue(now, overdue);
    } finally {
      overdue.forEach(message -> noteReturned(message.queue(), message.key()));
      stallConsumersOf(overdue.stream().map(Receipt::queue).distinct().toList());
      release.add(overdue).start();
    }
    // Only now, or later messages of their groups could overtake them.
    overdue.stream().map(each -> each.queue().id()).distinct().forEach(pending::releaseIfNoneHeld);
    List<MessageQueue> unknown = pending.takeQueuesOverdueOnDisk(now);
    stallConsumersOf(unknown);
    cause = cause != null || unknown.isEmpty() ? cause : describe(unknown.get(0));
    return !unknown.isEmpty();
  }

  /** It comes before the messages go back, or their consumer could have them again at once. */
  private void stallConsumersOf(List<MessageQueue> queues) {
    for (MessageQueue queue : queues) {
      sessionIds.forEach(id -> queue.inFlight().stall(id));
      timer.warn(describe(queue));
    }
  }

  /** Notes a message that has gone back to its queue, while its application thinks it has it. */
  void noteReturned(MessageQueue queue, long key) {
    cause = cause != null ? cause : describe(queue);
    returned.add(new MessageName(queue.id(), key));
    if (returned.size() > MAX_REMEMBERED) {
      returned.remove(returned.iterator().next());
      forgotSome = true;
    }
  }

  /** Notes that a timeout has undone all the work. */
  void noteAllReturned() {
    forgotSome = true;
  }

  private static String describe(MessageQueue queue) {
    if (queue.settings().ackTimeout().isZero()) {
      return queue + " took back a message that was prefetched with one whose ackTimeout ran out.";
    }
    return "%s took back a message that was not acknowledged within ackTimeout=%s."
        .formatted(queue, Units.formatDuration(queue.settings().ackTimeout()));
  }

  /** Tells why the work can no longer be acknowledged or committed as a whole; null if it can. */
  @Nullable String cause() {
    return cause;
  }

  /** Tells why a message is no longer held, and forgets it; null if it did not time out. */
  @Nullable String takeCause(MessageName message) {
    if (!returned.remove(message) && !forgotSome) {
      return null;
    }
    String told = cause;
    cause = returned.isEmpty() && !forgotSome ? null : cause;
    return told;
  }
}
