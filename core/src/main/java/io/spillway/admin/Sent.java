package io.spillway.admin;

/**
 * A message that {@link BrokerAdmin#send} has sent.
 *
 * @param destination its name as the broker read it
 * @param newQueue whether the send created that queue
 */
public record Sent(String messageId, String destination, boolean newQueue) {}
