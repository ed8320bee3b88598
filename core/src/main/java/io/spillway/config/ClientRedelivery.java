package io.spillway.config;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A client's own redelivery policy, for the messages that its connection gives back. Where a part
 * is null, the destination's setting of that name applies.
 *
 * @param maxDeliveries counts the first delivery too; {@link Integer#MAX_VALUE} for no limit
 */
public record ClientRedelivery(
    @Nullable Integer maxDeliveries,
    @Nullable Duration delay,
    @Nullable Double multiplier,
    @Nullable Duration maxDelay) {
  /** Leaves everything to the destination. */
  public static final ClientRedelivery NONE = new ClientRedelivery(null, null, null, null);

  /** Returns a queue's settings with this policy in place of its own. */
  public QueueSettings applyTo(QueueSettings queue) {
    if (equals(NONE)) {
      return queue;
    }
    Duration first = requireNonNullElse(delay, queue.redeliveryDelay());
    Duration longest = requireNonNullElse(maxDelay, queue.maxRedeliveryDelay());
    return new QueueSettings(
        queue.highWatermark(),
        queue.lowWatermark(),
        queue.maxMessages(),
        queue.maxBytes(),
        queue.whenFull(),
        requireNonNullElse(maxDeliveries, queue.maxDeliveries()),
        first,
        requireNonNullElse(multiplier, queue.redeliveryMultiplier()),
        longest.compareTo(first) < 0 ? first : longest,
        queue.deadLetterQueue(),
        queue.exclusive(),
        queue.expiryQueue(),
        queue.ackTimeout(),
        queue.lastValueKey());
  }
}
