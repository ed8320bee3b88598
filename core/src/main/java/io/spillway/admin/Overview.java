package io.spillway.admin;

/**
 * A broker at one moment.
 *
 * @param problem why the store is not taking writes; empty if it is
 * @param queues subscriptions and temporary queues included
 * @param diskFree on the volume of the data directory
 * @param bodyFiles those that messages point to, with all I/O managers
 * @param bodyBytes the sum of their lengths, in which a body that queues share counts once
 * @param branchesInDoubt XA branches that are prepared, or decided by hand and not yet forgotten
 * @param jobs scheduled by a cron line or a period, which count towards no depth
 */
public record Overview(
    String problem,
    long nowMillis,
    long uptimeMillis,
    int queues,
    long depth,
    long bytes,
    long inFlight,
    Traffic traffic,
    Counters counters,
    int connections,
    int consumers,
    int branchesInDoubt,
    long memoryUsed,
    long memoryLimit,
    long diskFree,
    long diskFloor,
    @Since(2) long bodyFiles,
    @Since(2) long bodyBytes,
    @Since(2) long jobs) {}
