package io.spillway.protocol.foreign;

import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the scheduling properties of a client's message into a delay or a job, as Spillway's own
 * client does before it sends. Delays count from the server's clock.
 */
public final class Scheduling {
  /** Artemis's property: a time, and not a delay. */
  public static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  private static final String SCHEDULER_ACTION = "AMQ_SCHEDULER_ACTION";

  /**
   * What a message's sender has set. A time is 0 if there is none.
   *
   * @param notBefore a time of delivery that the protocol has a field for
   */
  public record Sent(long timestamp, long expiration, long notBefore, boolean persistent) {}

  private Scheduling() {}

  /**
   * Sets a message's times, and changes its properties to those that are stored.
   *
   * @throws IllegalArgumentException if the properties ask for what cannot be done
   */
  public static void apply(
      Sent message, Map<String, @Nullable Object> properties, MessageBuilder builder, long now) {
    if (properties.get(SCHEDULER_ACTION) != null) {
      throw new IllegalArgumentException(
          "Spillway does not act on the property '%s'. Operators can list and cancel what is scheduled."
              .formatted(SCHEDULER_ACTION));
    }
    Schedule job = Schedule.read(properties::get);
    long delay = job != null && job.hasCron() ? 0 : delayIn(properties);
    long notBefore =
        Math.max(message.notBefore(), Schedule.number(properties::get, SCHEDULED_DELIVERY));
    long deliveryTime = Math.max(Schedule.after(now, delay), notBefore);
    builder.deliveryTime(deliveryTime).delayed(deliveryTime > now || job != null);
    if ((delay > 0 || job != null) && message.expiration() > 0) {
      // Its life starts when it is due.
      long sent = message.timestamp() > 0 ? message.timestamp() : now;
      builder.expiration(Schedule.after(deliveryTime, Math.max(1, message.expiration() - sent)));
    }
    if (job != null) {
      builder.persistent(true);
      properties.put(Schedule.PERSISTENT_COPIES.name(), message.persistent());
    } else {
      // Or a receiver that passes the message on would delay it again.
      properties.remove(Schedule.DELAY);
      properties.remove(Schedule.PERIOD);
      properties.remove(Schedule.PERSISTENT_COPIES.name());
    }
  }

  private static long delayIn(Map<String, @Nullable Object> properties) {
    long delay = Schedule.number(properties::get, Schedule.DELAY);
    return delay > 0 ? delay : Math.max(0, Schedule.number(properties::get, Schedule.PERIOD));
  }
}
