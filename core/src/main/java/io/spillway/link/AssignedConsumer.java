package io.spillway.link;

import java.time.Duration;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A consumer for a protocol that cannot recall what it has sent. Each message stays assigned to it
 * until it is settled by its id, or the consumer closes. The broker keeps that list in bounded
 * memory. An id that is not assigned is skipped. One thread at a time may call it.
 */
public interface AssignedConsumer extends AutoCloseable {
  /**
   * A message that has been assigned.
   *
   * @param id greater than any that the broker has given before, to any consumer
   * @param queue the named queue that it was taken from; null for any other
   * @param startsGroup whether it is the first of its group that this consumer gets
   * @param mayHaveTimedOut whether {@code ackTimeout} may have taken it from a client that has it
   *     yet
   */
  record Assignment(
      long id,
      Delivery delivery,
      @Nullable String queue,
      boolean startsGroup,
      boolean mayHaveTimedOut) {}

  /** The ids from one up to and including another. */
  record Ids(long first, long last) {
    public static final Ids ALL = new Ids(0, Long.MAX_VALUE - 1);

    public static Ids of(long id) {
      return new Ids(id, id);
    }
  }

  /**
   * Assigns the next message; null if there is none, or no room for it. Throws {@link WouldBlock}
   * during a long scan.
   *
   * @param wantsWakeUp whether a null result asks for {@code onReady}, unless it is for lack of
   *     room
   * @param admit as for {@link PrefetchConsumer#prefetch}
   */
  @Nullable Assignment next(boolean wantsWakeUp, LongPredicate admit);

  /** Lets the broker wake another consumer in place of this one. */
  void withdraw();

  /** Tells whether an id dates from this consumer's time, and not from an earlier link's. */
  boolean isCurrent(long id);

  /** Counts the messages that are assigned and in no transaction. */
  long count(Ids ids);

  /** Notes that the application has been given the messages up to an id. */
  void markSeen(long lastId);

  /** Has the messages up to an id flagged as redelivered at the close, even if they are unseen. */
  void markMaybeSeen(long lastId);

  /** Counts the messages that are assigned and that the application is not known to have had. */
  long unseenCount();

  /** Acknowledges messages. They share one record with the others until {@link #flushAccepted}. */
  void accept(Ids ids);

  /** Removes the accepted messages. The kind and {@code ackSync} say whether the result waits. */
  Completion flushAccepted(SessionLink.Acknowledgement kind);

  /**
   * Acknowledges messages in a session's transaction or XA branch. If that rolls back, however that
   * comes about, they are assigned here again under the same ids, unless this has closed.
   */
  void accept(Ids ids, HostSession transaction);

  /** Puts messages back in their places. */
  void release(Ids ids, Seen seen);

  /** Puts messages back for other consumers. This one is spared the last 128 of each queue. */
  void decline(Ids ids, Seen seen);

  /** Puts back messages that the application had, and holds them back for a time. */
  void releaseAfter(Ids ids, Duration delay);

  /** Puts back messages that the client has found to have expired, by its own clock. */
  void expire(Ids ids);

  /** Moves messages to their dead-letter queues, whatever attempts they have left. */
  void reject(Ids ids, String cause);

  /**
   * Gives back messages that the client cannot take, as {@link PrefetchConsumer#passOverNewest}.
   */
  void passOver(Ids ids, String cause);

  /** Releases what is assigned. Messages that were {@linkplain #markSeen seen} use an attempt. */
  @Override
  void close();
}
