package io.spillway.link;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One session's work on a broker. A session holds each {@link Delivery} that its consumers took,
 * whether or not they are still open, until it acknowledges or releases it. The broker keeps that
 * list, in bounded memory, so a client keeps none. Any thread may call any method.
 */
public interface SessionLink extends AutoCloseable {
  /** The most open producers of one session that advisories report. */
  int MAX_NOTED_PRODUCERS = 256;

  /** Whether sends wait for a commit. */
  enum Mode {
    DIRECT,
    TRANSACTED
  }

  /** Who asked for an acknowledgement. With {@code ackSync}, it decides whether to wait. */
  enum Acknowledgement {
    AUTOMATIC,
    EXPLICIT
  }

  /** Fails if messages cannot be sent to this address. Costs no write. */
  void checkDestination(Address address);

  /**
   * Tells advisories of a producer, under a number of the caller's. It never waits or fails, and a
   * producer that the broker would refuse is not reported.
   */
  void noteProducer(long number, Address destination);

  /** Tells advisories that a producer has been closed. Closing the session does so for all. */
  void forgetProducer(long number);

  /**
   * Sends a message to its destination, which the caller passes to save decoding it. Waits up to
   * {@code sendTimeout} if there is no room.
   */
  Completion send(Address destination, EncodedMessage message);

  /**
   * Opens a consumer.
   *
   * @param onReady see {@link ConsumerLink#poll}; runs on any thread, maybe under the broker's
   *     locks, so it must take no lock that is held around a link call, and make no such call but
   *     this consumer's {@link ConsumerLink#withdraw}
   */
  ConsumerLink openConsumer(ConsumerSpec spec, Runnable onReady);

  BrowserLink openBrowser(Address queue, @Nullable String selector);

  /** Acknowledges one delivery. Does nothing if the session no longer holds it. */
  Completion acknowledge(Delivery delivery, Acknowledgement kind);

  /** Acknowledges every held delivery, explicitly. */
  Completion acknowledgeAll();

  /**
   * Puts one delivery back in its place. Does nothing if the session no longer holds it.
   *
   * @param seen whether the application saw it, which flags it and uses up a delivery attempt
   */
  void release(Delivery delivery, boolean seen);

  /**
   * Hands a held delivery to a session of the same broker, which then holds it as if it had just
   * polled it: as part of its transaction or XA branch, if it has one. That may be this session, to
   * bring a delivery into a branch begun since. Does nothing if this session no longer holds it.
   */
  void transfer(Delivery delivery, SessionLink to);

  /**
   * Commits the sends and held deliveries. If it fails with any reason but {@code OUTCOME_UNKNOWN},
   * the transaction has been rolled back.
   *
   * @param transactionNumber counts this session's commits from 1, so that one whose answer was
   *     lost can be asked about
   */
  Completion commit(long transactionNumber);

  /** Drops uncommitted sends, and releases every held delivery as seen. Also serves for recover. */
  void rollback();

  /**
   * Makes later sends and deliveries part of an XA branch; flags are those of {@code
   * XAResource.start}.
   *
   * @param timeoutSeconds after which a new branch that is not yet prepared rolls back; 0 for the
   *     broker's default
   */
  void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException;

  /**
   * Ends or suspends this session's part in a branch; flags are those of {@code XAResource.end}.
   */
  void endBranch(Xid xid, int flags) throws XAException;

  /** Makes a send or commit that waits for room fail now, and all later ones that would wait. */
  void abortWaits();

  /** Closes the consumers and rolls back. XA branches that were ended are left as they are. */
  @Override
  void close();
}
