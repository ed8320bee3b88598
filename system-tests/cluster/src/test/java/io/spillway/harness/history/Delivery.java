package io.spillway.harness.history;

/**
 * A call of {@code receive} that returned a message. Times are from {@link System#nanoTime}.
 *
 * @param intact whether the body was the one that was sent
 */
public record Delivery(
    Copy copy, boolean redelivered, boolean intact, long calledAt, long returnedAt) {}
