package io.spillway.benchmarks.load;

import java.io.Serializable;

/**
 * The producers, consumers and messages of a {@link Flow}.
 *
 * @param consumers the number of consuming sessions; on a topic each has a durable subscription
 */
public record FlowSettings(int producers, int consumers, Mode mode, Route route, int bodyBytes)
    implements Serializable {
  public static final int PER_COMMIT = 100;

  /** How messages are sent. */
  public enum Mode {
    /** Persistent, and each send waits for its sync. */
    SYNCED,
    /** As {@link #SYNCED}, with a new connection, session and producer for each message. */
    RECONNECTING,
    /** Persistent, and both sides commit every {@link #PER_COMMIT}. */
    TRANSACTED,
    NON_PERSISTENT
  }

  /** Where messages are sent. */
  public enum Route {
    QUEUE,
    THOUSAND_QUEUES,
    TOPIC
  }

  public FlowSettings(int producers, int consumers, Mode mode, Route route) {
    this(producers, consumers, mode, route, NumberedMessages.KIB);
  }

  /** Tells whether these are persistent messages on one queue, over lasting connections. */
  public boolean fitsAQuorumQueue() {
    return route == Route.QUEUE && (mode == Mode.SYNCED || mode == Mode.TRANSACTED);
  }

  boolean isTransacted() {
    return mode == Mode.TRANSACTED;
  }

  int queues() {
    return route == Route.THOUSAND_QUEUES ? 1000 : 1;
  }

  int copies() {
    return route == Route.TOPIC ? consumers : 1;
  }

  /** Returns the most messages that one sync can cover. */
  int messagesPerSync() {
    return producers * (isTransacted() ? PER_COMMIT : 1);
  }
}
