package io.spillway.admin;

/**
 * An I/O manager at one moment.
 *
 * @param problem what is wrong, in a sentence; empty while it is working
 * @param queues how many queues and subscriptions it serves
 * @param diskFree on its volume; as last measured while that is stalled
 * @param spilledMessages those in its spill files, counted once for each queue
 */
public record IoManagerInfo(
    String name,
    String directory,
    State state,
    String problem,
    int queues,
    long diskFree,
    long diskFloor,
    long spilledMessages) {
  /** Whether its queues can use its volume. */
  public enum State {
    WORKING,
    AT_FLOOR,
    STALLED,
    FAILING
  }
}
