package io.spillway.admin;

/**
 * An open consumer.
 *
 * @param destination its queue's or topic's name
 * @param selector empty if it has none
 * @param taken how many messages it has been handed
 * @param idleMillis since it last took one, or else since it was opened
 * @param waiting whether it is asking for a message now
 * @param priority of its consumers that are asking, a queue serves the one where this is highest
 * @param prefetched the messages, of all its queues, that it has been sent ahead of its application
 */
public record ConsumerInfo(
    long queueId,
    String destination,
    ConnectionInfo connection,
    long sessionId,
    String selector,
    boolean exclusive,
    long taken,
    long idleMillis,
    boolean waiting,
    @Since(2) int priority,
    @Since(2) long prefetched) {}
