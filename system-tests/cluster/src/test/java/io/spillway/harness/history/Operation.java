package io.spillway.harness.history;

import java.util.List;

/**
 * Work that must take effect whole or not at all: a send, an acknowledgement or a transaction.
 *
 * @param endedAt when the client learned the outcome, from {@link System#nanoTime}
 */
public record Operation(
    String worker, List<Copy> sent, List<Delivery> received, Outcome outcome, long endedAt) {}
