package io.spillway.broker.schedule;

import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.PropertyName;
import io.spillway.message.Schedule;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A job as it is stored: the sender's message, delayed until its next time. Its id is the job's,
 * and its properties say what is left to do, so that a job needs no other state.
 */
record Job(EncodedMessage message, Schedule schedule) {
  private static final String ID = "scheduledJobId";

  /** A job never expires, so it keeps its copies' time to live here. */
  private static final String TIME_TO_LIVE = "JMS_Spillway_CopyTimeToLive";

  /** What is left of a series that has only its last copy to send. */
  private static final Schedule ONCE = new Schedule("", 0, 0, 0);

  /**
   * Reads a job's message.
   *
   * @throws IllegalArgumentException if its schedule is malformed
   */
  static Job of(EncodedMessage message) {
    return new Job(message, Objects.requireNonNullElse(Schedule.read(message::property), ONCE));
  }

  /**
   * Returns what is stored for a job that a client has just sent.
   *
   * @throws IllegalArgumentException if its cron line is malformed
   */
  EncodedMessage firstState(Address destination, Supplier<CompactId> newId, long now) {
    String id = Objects.requireNonNullElseGet(message.messageId(), () -> newId.get().toString());
    Map<String, Object> added = new HashMap<>(Map.of(ID, id));
    if (message.expiration() != 0) {
      added.put(TIME_TO_LIVE, Math.max(1, message.expiration() - message.deliveryTime()));
    }
    Object duplicateId = message.property(PropertyName.DUPLICATE_ID);
    if (duplicateId != null) {
      added.put(PropertyName.DUPLICATE_ID.name(), duplicateId);
    }
    MessageBuilder stored = message.amend(Set.of(TIME_TO_LIVE), added).destination(destination);
    return (message.messageId() == null ? stored.messageId(id) : stored)
        .persistent(true)
        .expiration(0)
        .deliveryTime(firstTime(now))
        .build();
  }

  private long firstTime(long now) {
    if (!schedule.hasCron()) {
      return message.deliveryTime(); // The client has added the first wait, as for any delay.
    }
    long cronTime = cronTimeAfter(now);
    // As in Classic, a cron line with no repeats has only its first copy put off.
    return startsSeries() ? cronTime : Schedule.after(cronTime, schedule.firstWaitMillis());
  }

  /** Tells whether each of its times starts a job that repeats, and sends no copy itself. */
  private boolean startsSeries() {
    return schedule.hasCron() && schedule.repeats() != 0;
  }

  /** Returns the message to send now that the job is due; null if it only starts a series. */
  @Nullable EncodedMessage copy(CompactId id, long now) {
    if (startsSeries()) {
      return null;
    }
    Set<String> dropped = new HashSet<>(Schedule.PROPERTIES);
    dropped.add(TIME_TO_LIVE);
    MessageBuilder copy =
        message
            .amend(dropped, Map.of())
            .compactId(id)
            .persistent(!Boolean.FALSE.equals(message.property(Schedule.PERSISTENT_COPIES)))
            .delayed(false)
            .deliveryTime(now);
    if (message.property(TIME_TO_LIVE) instanceof Long timeToLive) {
      // Classic moves the timestamp along with the expiry, and otherwise leaves it alone.
      copy.expiration(Schedule.after(now, timeToLive))
          .timestamp(message.timestamp() == 0 ? 0 : now);
    }
    return copy.build();
  }

  /** Returns what is stored in the job's place once it has fired, which is nothing at its end. */
  List<EncodedMessage> nextStates(long now) {
    List<EncodedMessage> next = new ArrayList<>(2);
    if (startsSeries()) {
      long first = afterDue(schedule.firstWaitMillis(), now);
      // An empty line stays, since repeats count only beside one of the other properties.
      next.add(state(Map.of(Schedule.CRON, ""), first));
    }
    if (schedule.hasCron()) {
      next.add(state(Map.of(), cronTimeAfter(now)));
    } else if (schedule.repeats() != 0) {
      long left = schedule.repeats() < 0 ? schedule.repeats() : schedule.repeats() - 1;
      next.add(state(Map.of(Schedule.REPEAT, left), afterDue(schedule.periodMillis(), now)));
    }
    return next;
  }

  private EncodedMessage state(Map<String, Object> changed, long time) {
    return message.amend(Set.of(), changed).deliveryTime(time).build();
  }

  /** Counts from when the job was due, so as not to drift, but never makes up for lost time. */
  private long afterDue(long waitMillis, long now) {
    long onTime = Schedule.after(message.deliveryTime(), waitMillis);
    return onTime > now ? onTime : Schedule.after(now, waitMillis);
  }

  /** Never goes back before the job's own time, so a clock that is set back repeats nothing. */
  private long cronTimeAfter(long now) {
    try {
      return CronLine.parse(schedule.cron())
          .nextAfter(Math.max(now, message.deliveryTime()), ZoneId.systemDefault());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "Property '%s' cannot be %s. %s"
              .formatted(Schedule.CRON, Printable.quote(schedule.cron()), e.getMessage()),
          e);
    } catch (NoClassDefFoundError e) {
      throw new IllegalArgumentException(
          "A cron line needs com.cronutils:cron-utils. Add that library to the broker's class path.",
          e);
    }
  }
}
