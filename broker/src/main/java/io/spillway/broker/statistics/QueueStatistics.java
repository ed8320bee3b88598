package io.spillway.broker.statistics;

/**
 * A queue at one moment. Taking it never scans.
 *
 * @param depth every message that is not yet acknowledged, delayed and in flight ones included
 * @param inMemory waiting messages whose bodies are in memory
 * @param spilling whether some waiting messages may be on disk only
 * @param consumersByName the consumers less those of a wildcard, which keep no queue in being
 * @param messagesRead how many bodies have ever been read back from disk
 */
public record QueueStatistics(
    long depth,
    long bytes,
    long inFlight,
    int inMemory,
    long bytesInMemory,
    boolean spilling,
    int consumers,
    int consumersByName,
    long messagesRead) {}
