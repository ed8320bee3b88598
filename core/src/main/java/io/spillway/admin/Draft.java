package io.spillway.admin;

import java.util.Map;

/**
 * A text message for {@link BrokerAdmin#send}.
 *
 * @param topic whether the destination is a topic, and not a queue
 * @param correlationId empty for none
 * @param propertyTypes by name: {@code boolean}, {@code byte}, {@code short}, {@code int}, {@code
 *     long}, {@code float} or {@code double}. A property that has none is a {@code string}.
 */
public record Draft(
    String destination,
    boolean topic,
    String text,
    boolean persistent,
    int priority,
    String correlationId,
    Map<String, String> properties,
    Map<String, String> propertyTypes) {}
