package io.spillway.client.message;

import io.spillway.message.Schedule;
import jakarta.jms.MessageFormatException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out when a message may be delivered and when it expires, in epoch milliseconds. */
final class SendTimes {
  /** Artemis's property for a time of delivery. */
  private static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  private static final String SCHEDULER_ACTION = "AMQ_SCHEDULER_ACTION";

  private SendTimes() {}

  /**
   * Sets both times. The delivery time is the latest that is asked for, and never a past one. For a
   * job with a cron line it is only when the search for a cron time starts.
   *
   * @param job null unless the message is one
   */
  static void set(
      Headers headers,
      SendOptions options,
      Map<String, @Nullable Object> properties,
      @Nullable Schedule job,
      long now)
      throws MessageFormatException {
    long classicDelay = job != null && job.hasCron() ? 0 : classicDelay(properties);
    long delay = Math.max(0, Math.max(options.deliveryDelay(), classicDelay));
    headers.deliveryTime =
        Math.max(Schedule.after(now, delay), number(properties, SCHEDULED_DELIVERY));
    // The specification counts a lifetime from the send, and Classic's scheduler from the delivery.
    long lifeStart = classicDelay > 0 || job != null ? headers.deliveryTime : now;
    headers.expiration =
        options.timeToLive() > 0 ? Schedule.after(lifeStart, options.timeToLive()) : 0;
  }

  private static long classicDelay(Map<String, @Nullable Object> properties)
      throws MessageFormatException {
    long delay = number(properties, Schedule.DELAY);
    return delay > 0 ? delay : number(properties, Schedule.PERIOD);
  }

  /** Returns the schedule that makes a message a job; null if it is to be delivered once. */
  static @Nullable Schedule scheduleOf(Map<String, @Nullable Object> properties)
      throws MessageFormatException {
    if (properties.isEmpty()) {
      return null;
    }
    if (properties.get(SCHEDULER_ACTION) != null) {
      throw new MessageFormatException(
          "Cannot send the message: Spillway does not act on its property '%s'. BrokerAdmin can list and cancel what is scheduled."
              .formatted(SCHEDULER_ACTION));
    }
    try {
      return Schedule.read(properties::get);
    } catch (IllegalArgumentException e) {
      throw FormatErrors.causedBy(e, String.valueOf(e.getMessage()));
    }
  }

  private static long number(Map<String, @Nullable Object> properties, String name)
      throws MessageFormatException {
    try {
      return properties.containsKey(name) ? Schedule.number(properties::get, name) : 0;
    } catch (IllegalArgumentException e) {
      throw FormatErrors.causedBy(e, String.valueOf(e.getMessage()));
    }
  }
}
