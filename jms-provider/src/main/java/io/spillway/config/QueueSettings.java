package io.spillway.config;

import java.time.Duration;

/**
 * The settings of one queue, or of each subscription to one topic. {@link Setting} says what each
 * means. A limit that is not set has the largest value of its type.
 */
public record QueueSettings(
    int highWatermark,
    int lowWatermark,
    long maxMessages,
    long maxBytes,
    WhenFull whenFull,
    int maxDeliveries,
    Duration redeliveryDelay,
    double redeliveryMultiplier,
    Duration maxRedeliveryDelay,
    String deadLetterQueue,
    boolean exclusive) {}
