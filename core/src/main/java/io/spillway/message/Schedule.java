package io.spillway.message;

import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What ActiveMQ Classic's scheduling properties ask for. A message that has a schedule is a job:
 * the broker keeps it, and sends copies of it. One with only a delay is an ordinary message.
 *
 * @param cron empty if there is none
 * @param repeats how many copies follow the first; negative for no end
 */
public record Schedule(String cron, long delayMillis, long periodMillis, long repeats) {
  public static final String CRON = "AMQ_SCHEDULED_CRON";
  public static final String DELAY = "AMQ_SCHEDULED_DELAY";
  public static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  public static final String REPEAT = "AMQ_SCHEDULED_REPEAT";

  /**
   * The property by which a client marks a job. A job is always sent as persistent and delayed, so
   * the value says whether its copies are persistent.
   */
  public static final PropertyName PERSISTENT_COPIES =
      PropertyName.of("JMS_Spillway_PersistentCopies");

  /** The properties that a job has, and its copies do not. */
  public static final Set<String> PROPERTIES =
      Set.of(CRON, DELAY, PERIOD, REPEAT, PERSISTENT_COPIES.name());

  /** Tells whether a message is a job. That costs nothing unless it is delayed. */
  public static boolean isJob(EncodedMessage message) {
    return message.delayed() && message.hasProperty(PERSISTENT_COPIES);
  }

  /**
   * Reads a schedule from a message's properties. The cron line is not checked.
   *
   * @return null if they ask for a single delivery
   * @throws IllegalArgumentException if a number is malformed, or the repeats could not be kept up
   */
  public static @Nullable Schedule read(Function<String, @Nullable Object> properties) {
    Object cronValue = properties.apply(CRON);
    String cron = Objects.toString(cronValue, "").strip();
    long repeats = number(properties, REPEAT);
    if (cron.isEmpty() && repeats == 0) {
      return null;
    }
    // Classic does not look at the repeats of a message that has none of the other three.
    if (cronValue == null && properties.apply(DELAY) == null && properties.apply(PERIOD) == null) {
      return null;
    }
    var schedule =
        new Schedule(cron, number(properties, DELAY), number(properties, PERIOD), repeats);
    schedule.check();
    return schedule;
  }

  private void check() {
    if (periodMillis < 0) {
      throw new IllegalArgumentException("Property '" + PERIOD + "' cannot be negative.");
    }
    if (repeats < 0 && hasCron()) {
      throw new IllegalArgumentException(
          "Property '%s' cannot be negative beside '%s': each cron time would add a series that never ends. Leave it out, since the cron line repeats by itself."
              .formatted(REPEAT, CRON));
    }
    if (repeats < 0 && periodMillis == 0) {
      throw new IllegalArgumentException(
          "Property '%s' asks for repeats without end, so '%s' must be 1 or more."
              .formatted(REPEAT, PERIOD));
    }
  }

  public boolean hasCron() {
    return !cron.isEmpty();
  }

  /** Returns the wait before a first copy, for which the period stands in if there is no delay. */
  public long firstWaitMillis() {
    return delayMillis > 0 ? delayMillis : periodMillis;
  }

  /** Adds a wait to a time. It stops at the end of time, and does not wrap into the past. */
  public static long after(long time, long millis) {
    return millis > Long.MAX_VALUE - time ? Long.MAX_VALUE : time + millis;
  }

  /**
   * Reads a property that is a number or its text, or 0 if it is absent.
   *
   * @throws IllegalArgumentException if it is anything else
   */
  public static long number(Function<String, @Nullable Object> properties, String name) {
    Object value = properties.apply(name);
    if (value == null) {
      return 0;
    }
    try {
      return value instanceof Number number ? number.longValue() : Long.parseLong(value.toString());
    } catch (NumberFormatException e) {
      String unit = name.equals(REPEAT) ? "repeats" : "milliseconds";
      throw new IllegalArgumentException(
          "Property '" + name + "' must be a number of " + unit + ".", e);
    }
  }
}
