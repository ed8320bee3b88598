package io.spillway.link;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose messages are sent to the client before the application asks for them. Until the
 * application has a prefetched message, it belongs to no transaction and can be returned without
 * using up a delivery attempt.
 */
public interface PrefetchConsumer extends AutoCloseable {
  /** Why a message is wanted. */
  enum Want {
    /** The application is waiting. If there is no message, {@code onReady} is run when there is. */
    WAITING,
    /** The application wants one now, or not at all. */
    NOW,
    /** Nobody is waiting yet, so it must not be a message that would assign its group an owner. */
    AHEAD,
    /** As {@link #AHEAD}, but if there is no message, {@code onReady} is run when there is. */
    PUSH;

    /** Tells whether nobody is waiting for the message yet. */
    public boolean isAhead() {
      return this == AHEAD || this == PUSH;
    }

    /** Tells whether {@code onReady} is to be run if there is no message now. */
    public boolean awaitsWakeUp() {
      return this == WAITING || this == PUSH;
    }
  }

  /**
   * Returns the next message; null if there is none for this want, or no room for it. Throws {@link
   * WouldBlock} during a long scan.
   *
   * @param admit tells whether there is room for so many bytes, before they are read; it runs under
   *     the queue's lock
   */
  @Nullable Delivery prefetch(Want want, LongPredicate admit);

  /** Tells whether {@code onReady} will be run when there is a message. */
  boolean awaitsWakeUp();

  /** Moves up to so many of the oldest prefetched messages to the session, as delivered. */
  void markDelivered(int count);

  /** Acknowledges up to so many of the oldest prefetched messages, without waiting for the disk. */
  Completion acknowledge(int count);

  /** Puts every prefetched message back in its place, and stops waiting for more. */
  void returnAll();

  /** Puts back the message that was prefetched last, which has not been sent to the client. */
  void returnNewest();

  /**
   * As {@link #returnNewest}, for a message that the client cannot take. It steps aside for a time
   * and uses up an attempt. After its last, it becomes a dead letter that gives the cause.
   */
  void passOverNewest(String cause);

  /** Lets the broker wake another consumer in place of this one. */
  void withdraw();

  long prefetchedBytes();

  /** As {@link HostSession#recallPrefetched}, for this consumer's queues. */
  CompletableFuture<Void> recallOthers();

  @Override
  void close();
}
