package io.spillway.admin;

/** Sums over the queues and subscriptions that one user may see, with no deleted ones. */
public record QueueTotals(
    long nowMillis,
    int queues,
    long depth,
    long bytes,
    long inFlight,
    int consumers,
    Traffic traffic,
    Counters counters) {}
