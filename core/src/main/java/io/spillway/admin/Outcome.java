package io.spillway.admin;

import java.util.List;

/**
 * What a purge, move, retry or cancellation did.
 *
 * @param skipped messages that a retry left where they were
 * @param dropped messages that its targets destroyed to make room, under {@code
 *     whenFull=dropOldest}. Some may be ones that it had just moved.
 * @param whySkipped a sentence for each cause
 */
public record Outcome(
    long messages, long skipped, @Since(2) long dropped, @Since(2) List<String> whySkipped) {

  /** Returns the outcome of an action that neither skipped nor dropped any message. */
  public static Outcome of(long messages) {
    return new Outcome(messages, 0, 0, List.of());
  }
}
