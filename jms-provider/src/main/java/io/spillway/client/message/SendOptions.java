package io.spillway.client.message;

/**
 * A producer's settings for one send.
 *
 * @param timeToLive in milliseconds; 0 or less for a message that never expires
 * @param deliveryDelay in milliseconds; 0 or less for none
 */
public record SendOptions(
    int deliveryMode,
    int priority,
    long timeToLive,
    long deliveryDelay,
    boolean disableMessageId,
    boolean disableTimestamp) {}
