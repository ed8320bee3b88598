package io.spillway.config;

/** What a send does to a queue that is at its {@code maxMessages} or {@code maxBytes}. */
public enum WhenFull {
  /** Waits for room for up to {@code sendTimeout}, then fails. */
  WAIT,
  FAIL,
  DROP_OLDEST
}
