package io.spillway.link;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose messages are only on loan until the application has seen them. A loan belongs to
 * no transaction, and costs its message nothing if it is taken back.
 */
public interface PrefetchConsumer extends AutoCloseable {
  /** Why a message is wanted. */
  enum Want {
    /** The application is waiting. If there is no message, {@code onReady} is run when there is. */
    WAITING,
    /** The application wants one now, or not at all. */
    NOW,
    /** Nobody is waiting yet, so it must not be a message whose taking decides a group's owner. */
    AHEAD,
    /** As {@link #AHEAD}, but if there is no message, {@code onReady} is run when there is. */
    STANDING
  }

  /**
   * Lends the next message; null if there is none for this want, or no room for it.
   *
   * @param admit tells whether there is room for so many bytes, before they are read; it runs under
   *     the queue's lock
   */
  @Nullable Delivery lend(Want want, LongPredicate admit);

  /** Tells whether the last {@link #lend} has left it waiting to be told of a message. */
  boolean standsBy();

  /** Makes up to so many of the oldest loans deliveries that the session holds. */
  void confirm(int count);

  /** Acknowledges up to so many of the oldest loans, without waiting for the disk. */
  Completion consume(int count);

  /** Puts every loan back in its place, and stops waiting for more. */
  void takeBack();

  /** Lets the broker wake another consumer in place of this one. */
  void withdraw();

  long lentBytes();

  /** As {@link HostSession#recallLoans}, for the other consumers of its queue. */
  CompletableFuture<Void> recallOthers();

  @Override
  void close();
}
