package io.spillway.admin;

/**
 * How many messages have left the usual path since the broker started.
 *
 * @param expired those whose time to live ran out, whether they were kept or discarded
 * @param deadLettered those moved to a dead-letter queue after their last attempt
 * @param redelivered returns to a queue after a failed attempt, so one message can count often
 * @param dropped those discarded to make room under {@code whenFull=dropOldest}, or as duplicates
 * @param refused those whose send or commit failed, as at a limit or the disk floor
 */
public record Counters(
    long expired, long deadLettered, long redelivered, long dropped, long refused) {}
