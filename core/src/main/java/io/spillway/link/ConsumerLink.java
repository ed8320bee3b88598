package io.spillway.link;

import org.jspecify.annotations.Nullable;

/**
 * Takes messages from a queue or a subscription, or from several in turn. Nothing is held for it
 * until it asks; a remote one that is fast then fetches ahead, and gives back what it does not
 * promptly use.
 */
public interface ConsumerLink extends AutoCloseable {
  /**
   * Takes the next message that this consumer may have, which is never an expired one; null if
   * there is none at hand just now.
   *
   * @param wantsWakeUp whether a null result asks the broker to run the consumer's {@code onReady},
   *     once, when another poll is worth making. The broker may wake only one of a queue's
   *     consumers for a message, so one that waits for a wake-up must either poll again promptly
   *     when woken, or {@link #withdraw}.
   */
  @Nullable Delivery poll(boolean wantsWakeUp);

  /**
   * As {@link #poll} without asking for a wake-up, but null only if the broker itself has just said
   * that it has nothing, after calling back what other consumers had fetched ahead.
   */
  @Nullable Delivery ask();

  /**
   * Stops waiting for a wake-up, and passes an unused wake-up on to another consumer. Cheap if
   * idle.
   */
  void withdraw();

  /** Stops consuming. What it took stays with the session. */
  @Override
  void close();
}
