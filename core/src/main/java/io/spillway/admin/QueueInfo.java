package io.spillway.admin;

import java.util.List;

/**
 * A queue or subscription at one moment.
 *
 * @param name the queue's, or the subscription's topic's
 * @param subscription its name; empty for a queue, or a subscription that has none
 * @param clientId of a subscription; empty if it has none
 * @param selector of a subscription; empty if it has none
 * @param depth every message that is not yet acknowledged, those in flight and delayed included
 * @param inFlight messages that consumers and transactions have taken and not settled
 * @param inMemory waiting messages whose bodies are in memory
 * @param bytesInMemory what those count for against {@code memoryLimit}
 * @param bytesSpilled the size of the messages that are on disk only
 * @param oldestAgeMillis how long the oldest waiting message has been due; 0 if there is none
 * @param diagnosis never empty, with what matters most first
 * @param managed whether the user who asks may read its messages and change it
 * @param deadLetterQueue whether the settings send dead letters to it
 * @param expiryQueue whether they send expired messages to it
 */
public record QueueInfo(
    long id,
    Kind kind,
    String name,
    String subscription,
    String clientId,
    String selector,
    long depth,
    long bytes,
    long inFlight,
    long delayed,
    int inMemory,
    long bytesInMemory,
    long bytesSpilled,
    long oldestAgeMillis,
    int consumers,
    boolean paused,
    Traffic traffic,
    Counters counters,
    Limits limits,
    List<Finding> diagnosis,
    @Since(2) boolean managed,
    @Since(2) boolean deadLetterQueue,
    @Since(2) boolean expiryQueue) {

  /** What kind of destination or subscription the queue belongs to. */
  public enum Kind {
    QUEUE,
    DURABLE_SUBSCRIPTION,
    /** One that ends with its last consumer. */
    SUBSCRIPTION,
    /** A temporary queue, or a subscription to a temporary topic. */
    TEMPORARY
  }

  /** The queue's settings of these names. A maximum of 0 is none. */
  public record Limits(int highWatermark, int lowWatermark, long maxMessages, long maxBytes) {}

  /** Tells whether anything in the diagnosis needs somebody to act. */
  public boolean hasProblem() {
    return diagnosis.stream().anyMatch(Finding::problem);
  }

  public QueueRef ref() {
    return kind == Kind.QUEUE ? QueueRef.named(name) : QueueRef.withId(id);
  }
}
