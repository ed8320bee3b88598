package io.spillway.config;

import java.time.Duration;

/**
 * What a topic keeps for subscribers that come later. A limit that is not set is zero.
 *
 * @param forAll whether every new subscription gets the messages, and not only those that ask
 */
public record Retention(long messages, long bytes, Duration time, boolean forAll) {
  /** Tells whether anything is kept. */
  public boolean isOn() {
    return messages > 0 || bytes > 0 || !time.isZero();
  }
}
