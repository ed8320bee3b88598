package io.spillway.client.message;

import jakarta.jms.MessageFormatException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out when a message may be delivered and when it expires, in epoch milliseconds. */
final class SendTimes {
  /** ActiveMQ Classic's property for a delay in milliseconds. */
  static final String SCHEDULED_DELAY = "AMQ_SCHEDULED_DELAY";

  /** Classic's time between repeats, which is also the delay of a message that has none. */
  static final String SCHEDULED_PERIOD = "AMQ_SCHEDULED_PERIOD";

  /** Artemis's property for a time of delivery. */
  static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  private static final String SCHEDULED_REPEAT = "AMQ_SCHEDULED_REPEAT";
  private static final String SCHEDULED_CRON = "AMQ_SCHEDULED_CRON";
  private static final String SCHEDULER_ACTION = "AMQ_SCHEDULER_ACTION";

  private SendTimes() {}

  /** Sets both times. The delivery time is the latest that is asked for, and never a past one. */
  static void set(
      Headers headers, SendOptions options, Map<String, @Nullable Object> properties, long now)
      throws MessageFormatException {
    long classicDelay = number(properties, SCHEDULED_DELAY);
    if (classicDelay <= 0) {
      classicDelay = number(properties, SCHEDULED_PERIOD);
    }
    long delay = Math.max(0, Math.max(options.deliveryDelay(), classicDelay));
    headers.deliveryTime = Math.max(after(now, delay), number(properties, SCHEDULED_DELIVERY));
    // The specification counts a lifetime from the send, and Classic's scheduler from the delivery.
    long lifeStart = classicDelay > 0 ? headers.deliveryTime : now;
    headers.expiration = options.timeToLive() > 0 ? after(lifeStart, options.timeToLive()) : 0;
  }

  /** Refuses what only Classic's scheduler can do, which would otherwise be one delivery now. */
  static void refuseSchedules(Map<String, @Nullable Object> properties)
      throws MessageFormatException {
    Object cron = properties.get(SCHEDULED_CRON);
    if (cron != null && !cron.toString().isBlank()) {
      throw unsupported(SCHEDULED_CRON, "Work out the next time, and send with a delay.");
    }
    if (number(properties, SCHEDULED_REPEAT) != 0) {
      throw unsupported(SCHEDULED_REPEAT, "Send each repeat with a delay of its own.");
    }
    if (properties.get(SCHEDULER_ACTION) != null) {
      throw unsupported(SCHEDULER_ACTION, "An administrator can list and remove delayed messages.");
    }
  }

  private static MessageFormatException unsupported(String property, String remedy) {
    return new MessageFormatException(
        "Cannot send the message: Spillway has no scheduler to act on its property '%s'. %s"
            .formatted(property, remedy));
  }

  /** Stops at the end of time, so that {@code Long.MAX_VALUE} does not wrap into the past. */
  private static long after(long now, long millis) {
    return millis > Long.MAX_VALUE - now ? Long.MAX_VALUE : now + millis;
  }

  private static long number(Map<String, @Nullable Object> properties, String name)
      throws MessageFormatException {
    Object value = properties.get(name);
    if (value == null) {
      return 0;
    }
    try {
      return value instanceof Number number ? number.longValue() : Long.parseLong(value.toString());
    } catch (NumberFormatException e) {
      String unit = name.equals(SCHEDULED_REPEAT) ? "repeats" : "milliseconds";
      throw FormatErrors.causedBy(e, "Property '" + name + "' must be a number of " + unit + ".");
    }
  }
}
