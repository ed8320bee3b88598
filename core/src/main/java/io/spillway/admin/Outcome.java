package io.spillway.admin;

/**
 * What a purge, move, retry or cancellation did.
 *
 * @param skipped messages that a retry left, having nowhere to return them to
 */
public record Outcome(long messages, long skipped) {}
