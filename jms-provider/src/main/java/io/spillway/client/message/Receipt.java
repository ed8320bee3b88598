package io.spillway.client.message;

import io.spillway.message.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * What a received message is made from.
 *
 * @param deliveryCount 1 the first time; 0 for a message that is only being looked at
 */
record Receipt(EncodedMessage encoded, int deliveryCount, @Nullable Acknowledger acknowledger) {}
