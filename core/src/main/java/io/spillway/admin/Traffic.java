package io.spillway.admin;

/**
 * Messages in and out since the broker started, and their rates over the last five to ten seconds.
 *
 * @param removed acknowledged, expired, dropped, moved or purged
 */
public record Traffic(long added, long removed, double addedPerSecond, double removedPerSecond) {}
