package io.spillway.protocol.foreign;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.PropertyName;
import org.jspecify.annotations.Nullable;

/**
 * What programs that read ActiveMQ Classic's dead-letter queue look for in a message.
 *
 * @param origin where it failed; null if that is not known
 */
public record DeadLetter(String reason, @Nullable Address origin) {
  /** The property that every dead letter has. */
  public static final String REASON = "JMS_Spillway_DeadLetterReason";

  /** Classic's name for the reason. */
  public static final String FAILURE_CAUSE = "dlqDeliveryFailureCause";

  private static final PropertyName ENCODED_REASON = PropertyName.of(REASON);

  /** Returns null for a message that is no dead letter. */
  public static @Nullable DeadLetter of(EncodedMessage message) {
    if (!(message.property(ENCODED_REASON) instanceof String reason)) {
      return null;
    } else if (message.property("JMS_Spillway_OriginalQueue") instanceof String queue) {
      return new DeadLetter(reason, Address.named(queue, true));
    }
    return new DeadLetter(
        reason,
        message.property("JMS_Spillway_OriginalDestination") instanceof String topic
            ? Address.named(topic, false)
            : null);
  }
}
