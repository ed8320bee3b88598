package io.spillway.link;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The broker's end of a session, with what a listener needs to serve a remote client. */
public interface HostSession extends SessionLink {
  /** Tells how far earlier sessions with this one's ledger id came. */
  SessionProgress progress();

  /** Tells whether the broker knew this session's ledger id before it was opened. */
  boolean isResumed();

  /** Makes this a session as {@link BrokerLink#openStagingSession} describes. */
  void markStaging();

  /** Tells whether it holds any delivery, itself or in its active XA branch. */
  boolean holdsDeliveries();

  /** Sends outside a transaction, under a number greater than that of any earlier send. */
  Completion send(Address destination, EncodedMessage message, long number);

  /** Notes that a numbered send was refused before it came here, so that no later one covers it. */
  void noteRefused(long number);

  /** Notes that a send failed unknown to its client, so that closing rolls its XA branch back. */
  void noteMissingSend();

  /**
   * Tells whether, once one send to an address has worked, only the disk can make a later one wait
   * or fail. A client need then not wait for each answer.
   */
  boolean takesStream(Address destination);

  /**
   * Opens a consumer that can take messages ahead of the application. The callbacks may run under
   * the broker's locks, and must not block.
   *
   * @param onReady as for {@link #openConsumer}
   * @param onRecall run when somebody else is about to be told that the queue is empty
   */
  PrefetchConsumer openPrefetchConsumer(ConsumerSpec spec, Runnable onReady, Runnable onRecall);

  /** Asks for all that a queue has on loan, and completes once it is back or a second is up. */
  CompletableFuture<Void> recallLoans(Address queue);

  /** Tells whether a send would now be part of a transaction or an XA branch. */
  boolean isInTransaction();

  /**
   * Returns a page of a queue's waiting messages from a key on; none at the end, or if {@code
   * admit} finds no room for the bytes that are about to be read.
   */
  List<Delivery> browse(
      Address queue, @Nullable String selector, long fromKey, LongPredicate admit);
}
