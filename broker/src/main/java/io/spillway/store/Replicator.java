package io.spillway.store;

import io.spillway.store.command.Command;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Makes the appends of a leader's store durable on a majority of its cluster. The store indexes an
 * append at once, but keeps it out of its journal file until it is committed, so a journal never
 * has to be cut back.
 */
public interface Replicator {
  /** Says which append the store ended with when it was opened. It is called first, and once. */
  void resumeAfter(long number);

  /** Takes the next append. It is called under the store's lock, and must not wait. */
  void append(long number, List<Command> commands);

  /** Returns the number of the last append that a majority has on disk. */
  long committed();

  /**
   * Returns once an append is committed. An interrupt neither ends the wait nor is lost.
   *
   * @throws UncheckedIOException if this node no longer leads, so that the outcome is unknown
   */
  void await(long number);

  /** Tells whether this node no longer leads. */
  boolean hasEnded();
}
