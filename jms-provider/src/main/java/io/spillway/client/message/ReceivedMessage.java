package io.spillway.client.message;

import io.spillway.message.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * The encoded message and delivery details behind a received JMS message.
 *
 * @param deliveryCount 1 the first time; 0 for a message that is only being browsed
 * @param storedBody null if the body is in the encoded message
 */
record ReceivedMessage(
    EncodedMessage encoded,
    int deliveryCount,
    @Nullable Acknowledger acknowledger,
    @Nullable StoredBody storedBody) {}
