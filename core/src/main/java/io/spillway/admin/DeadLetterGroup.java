package io.spillway.admin;

/**
 * The dead letters or expired messages that failed in one place for one reason. A text is empty if
 * they do not have that property.
 *
 * @param queue where they failed, unless that was a subscription or a temporary queue
 * @param destination where they were sent, given only if {@code queue} is not
 * @param selector selects this group
 * @param firstSent the earliest of their timestamps; 0 if none has one
 */
public record DeadLetterGroup(
    String queue,
    String destination,
    String subscription,
    String clientId,
    String reason,
    String selector,
    long messages,
    long firstSent,
    long lastSent) {}
