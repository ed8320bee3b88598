package io.spillway.broker.log;

import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import java.util.List;

/**
 * Puts the broker's changes in one order and makes them durable. A commit that throws has written
 * nothing. Committing does not wait for a sync, and so may be done under a queue's lock.
 */
public interface CommitLog {
  /** Commits some commands atomically. */
  Completion commit(List<Command> commands);

  /** Commits a change, which takes effect in log order once it is durable. */
  Completion commit(MessageStore.Change change);

  /** Records that messages were returned to their queues, in a way that works on a full disk. */
  void commitReturns(List<Command> returns);

  /** Returns what completes once all earlier commits have. */
  Completion barrier();

  /** Waits for all earlier commits, and throws the disk's own error if they cannot be written. */
  void sync();

  /**
   * Returns once this broker is known to have been in charge after the call began. A leader that
   * has been replaced must not answer from what it remembers.
   */
  default void confirmLeadership() {}

  /** Returns once no other broker can be delivering the same messages. It seldom has to wait. */
  default void awaitLease() {}

  /** Throws, with the disk's reason, unless commits are being written. */
  void checkWritable();
}
