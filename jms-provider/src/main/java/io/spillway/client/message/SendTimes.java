package io.spillway.client.message;

import jakarta.jms.MessageFormatException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out when a message may be delivered and when it expires, in epoch milliseconds. */
final class SendTimes {
  /** ActiveMQ Classic's property for a delay in milliseconds. */
  static final String SCHEDULED_DELAY = "AMQ_SCHEDULED_DELAY";

  /** Artemis's property for a time of delivery. */
  static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  private SendTimes() {}

  static long expiration(SendOptions options, long now) {
    return options.timeToLive() > 0 ? after(now, options.timeToLive()) : 0;
  }

  /** Returns the latest time that the producer or a property asks for, and never a past one. */
  static long deliveryTime(SendOptions options, Map<String, @Nullable Object> properties, long now)
      throws MessageFormatException {
    long delay = Math.max(options.deliveryDelay(), millis(properties, SCHEDULED_DELAY));
    return Math.max(after(now, Math.max(delay, 0)), millis(properties, SCHEDULED_DELIVERY));
  }

  /** Stops at the end of time, so that {@code Long.MAX_VALUE} does not wrap into the past. */
  private static long after(long now, long millis) {
    return millis > Long.MAX_VALUE - now ? Long.MAX_VALUE : now + millis;
  }

  private static long millis(Map<String, @Nullable Object> properties, String name)
      throws MessageFormatException {
    Object value = properties.get(name);
    if (value == null) {
      return 0;
    }
    try {
      return value instanceof Number number ? number.longValue() : Long.parseLong(value.toString());
    } catch (NumberFormatException e) {
      throw FormatErrors.causedBy(e, "Property '" + name + "' must be a number of milliseconds.");
    }
  }
}
