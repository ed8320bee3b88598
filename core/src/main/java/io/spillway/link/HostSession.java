package io.spillway.link;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The broker's end of a network client's session. A send or a commit that finds no room throws
 * {@link WouldBlock}.
 */
public interface HostSession extends SessionLink {
  /** Returns the outcome of the sends and commits made earlier under this session's ledger id. */
  SessionProgress progress();

  /** Tells whether the broker knew this session's ledger id before it was opened. */
  boolean isResumed();

  /** Makes this a session as {@link BrokerLink#openStagingSession} describes. */
  void markStaging();

  /** Tells whether the session holds any delivery, itself or in its active XA branch. */
  boolean holdsDeliveries();

  /** Tells whether a send would now be part of a transaction or an XA branch. */
  boolean isInTransaction();

  /** Sends outside a transaction, under a number greater than that of any earlier send. */
  Completion send(Address destination, EncodedMessage message, long number);

  /** Records a send that the listener refused, so that a failover never reports it as done. */
  void noteRefused(long number);

  /** Notes that a send failed unknown to its client, so that closing rolls its XA branch back. */
  void noteMissingSend();

  /**
   * Tells whether, once one send to an address has worked, only the disk can make a later one wait
   * or fail. A client need then not wait for each answer.
   */
  boolean allowsPipelining(Address destination);

  /**
   * Makes the call that has thrown {@link WouldBlock} fail as interrupted. Any thread may call it.
   */
  void interruptWait();

  /**
   * Opens a consumer that can take messages before the application asks for them. The callbacks may
   * run under the broker's locks, and must not block.
   *
   * @param onReady as for {@link #openConsumer}
   * @param onRecall run when somebody else is about to be told that the queue is empty
   * @param heap is charged for each queue of a list or a wildcard, for as long as it is read
   */
  PrefetchConsumer openPrefetchConsumer(
      ConsumerSpec spec, Runnable onReady, Runnable onRecall, HeapAccount heap);

  /** Opens a consumer whose messages cannot be recalled. The rest is as for a prefetch consumer. */
  AssignedConsumer openAssignedConsumer(ConsumerSpec spec, Runnable onReady, HeapAccount heap);

  /** Asks for a queue's prefetched messages, and completes once they are back or a second is up. */
  CompletableFuture<Void> recallPrefetched(Address queue);

  /**
   * Opens a browser that starts at a key, and throws {@link WouldBlock} during a long scan.
   *
   * @param admit is asked for room before each page is read. A refusal ends the browser.
   */
  BrowserLink openBrowser(
      Address queue, @Nullable String selector, long fromKey, LongPredicate admit);
}
