package io.spillway.admin;

/**
 * A backup that has been made.
 *
 * @param messagesLeftOut those that are not persistent, or are in a temporary queue or a
 *     non-durable subscription. No backup has them.
 */
public record Backup(@Since(2) long messagesLeftOut) {}
