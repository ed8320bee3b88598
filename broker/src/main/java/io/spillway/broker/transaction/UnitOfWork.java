package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Client;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.AckTimer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.ReceiptSource;
import io.spillway.broker.storage.Storage;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.Seen;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.Command;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a session or an XA branch has sent and received and not yet settled, in bounded memory.
 * After a commit or a rollback it is empty, and can be used again. Guarded by its monitor.
 */
public final class UnitOfWork implements ReceiptSource {
  private static final long NO_SESSION = -2;

  private final MessageRouter router;
  private final Storage storage;
  private final PendingWork pending;
  private final DuplicateIds duplicateIds;
  private final Acknowledger acknowledger;
  private final PrepareCredit prepareCredit;
  private final DuplicateIds.Claims claims = new DuplicateIds.Claims();
  private SpaceReservation prepared = SpaceReservation.NONE;
  private long prepareBytes;
  private boolean droppedDuplicate;
  private boolean hasLedgerRecord;

  /** Set when a remote consumer's messages were held although there was no room for them. */
  private volatile boolean overfull;

  private volatile boolean lost;
  private volatile boolean restored;
  private volatile ClientRedelivery redelivery = ClientRedelivery.NONE;
  private @Nullable Decision decision;
  private @Nullable BrokerException refusal;
  private @Nullable AckTimeouts timeouts;

  /** A prepared branch's end. If a failed write holds it up, a second call only waits again. */
  private record Decision(boolean commit, Completion completion) {}

  UnitOfWork(
      MessageRouter router,
      PendingWork pending,
      DuplicateIds duplicateIds,
      PrepareCredit prepareCredit) {
    this.router = router;
    this.storage = router.storage();
    this.pending = pending;
    this.duplicateIds = duplicateIds;
    this.acknowledger = router.acknowledger();
    this.prepareCredit = prepareCredit;
  }

  /** Takes up the work, and the reservations, of a branch that was prepared before a restart. */
  synchronized void restore(long transactionId) {
    pending.restore(transactionId);
    prepared = SpaceReservation.restore(pending.onDisk().demand());
    storage.stores().forEach(store -> duplicateIds.restore(claims, store, transactionId));
    restored = true;
  }

  /** Sets a client's own policy, which overrides a queue's for whatever this work gives back. */
  public void setRedelivery(ClientRedelivery policy) {
    redelivery = policy;
  }

  /** A policy is not stored, so restored work takes that of the client which completes it. */
  void adoptRedelivery(ClientRedelivery policy) {
    if (restored) {
      redelivery = policy;
    }
  }

  /** Returns the tally of this work, which can be read while a commit waits. */
  public TransactionStats stats() {
    return pending.stats();
  }

  @Override
  public synchronized List<Receipt> peek(MessageQueue queue, int limit) {
    return pending.peek(queue, limit);
  }

  /** Adds a message to be sent at commit. */
  public void send(Address destination, EncodedMessage message, Client sender, SendWaiter waiter) {
    try (var scope = new SendScope(waiter)) {
      List<SendPart> parts = router.route(destination, message, sender, scope);
      for (SendPart part : parts) {
        router.awaitDisk(part.send(), true, waiter);
      }
      add(parts, waiter);
    } catch (RuntimeException e) {
      throw router.refused(destination, e);
    }
  }

  /** Whatever can refuse a send comes before its first part is added. */
  private synchronized void add(List<SendPart> parts, SendWaiter waiter) {
    checkOpen();
    pending.checkRoomFor(parts);
    List<SendPart> kept = parts;
    if (parts.get(0).send().message().duplicateId() != null) {
      DuplicateIds.Admitted admitted = duplicateIds.claim(claims, parts, waiter);
      kept = admitted.parts();
      droppedDuplicate |= kept.size() < parts.size();
      admitted.markers().forEach(pending::addMarker);
    }
    for (SendPart part : kept) {
      pending.addSend(part.destination(), part.send());
    }
  }

  /** Holds a message that has been taken from its queue. If it cannot, the message goes back. */
  public synchronized void receive(Receipt message, long sessionId) {
    try {
      checkOpen();
      // The newest stays in memory, so that acknowledging it at once costs nothing more.
      pending.makeRoomToReceive();
    } catch (RuntimeException e) {
      newRelease(Seen.NO).add(List.of(message)).start();
      throw e;
    }
    hold(message, sessionId);
  }

  private void hold(Receipt message, long sessionId) {
    boolean timed = !message.queue().settings().ackTimeout().isZero();
    pending.addReceipt(timed ? timeouts(message.queue()).start(message, sessionId) : message);
  }

  private AckTimeouts timeouts(MessageQueue queue) {
    timeouts = timeouts != null ? timeouts : new AckTimeouts(queue.ackTimer(), this::returnOverdue);
    return timeouts;
  }

  /** Notes that the application has been given a message that had already been taken back. */
  public synchronized void receiveTooLate(MessageQueue queue, long key) {
    timeouts(queue).noteReturned(queue, key);
  }

  /** As {@link AckTimeouts#restart}. */
  synchronized void restartTimeouts() {
    if (timeouts != null) {
      timeouts.restart();
    }
  }

  /** As {@link AckTimer.Holder#returnOverdue}. */
  private synchronized boolean returnOverdue(long now) {
    AckTimeouts watched = timeouts;
    if (watched == null || !watched.isWatching() || watched.postpone(now)) {
      return false;
    }
    Seen seen = lost ? Seen.MAYBE : Seen.YES;
    boolean unknown = watched.returnOverdue(pending, newRelease(seen), now);
    long next = pending.nextDeadline();
    // Sends that can never commit would keep their duplicate ids from the messages' next consumer.
    if (unknown || (next > now && watched.cause() != null && pending.stats().total().sent() > 0)) {
      watched.noteAllReturned();
      undo(unknown ? seen : Seen.MAYBE);
      timeouts = watched;
      return false;
    }
    watched.checkAt(next);
    return next <= now;
  }

  /** Ends the time limits, as the work is being settled. If one has run out, it is rolled back. */
  private void checkInTime(BrokerException.Reason reason, String outcome) {
    if (timeouts != null) {
      String cause = timeouts.cause();
      timeouts.checkAt(Timers.NEVER);
      if (cause != null) {
        var failure = new BrokerException(reason, cause + " " + outcome);
        router.countRefused(pending.stats(), failure);
        undo(Seen.MAYBE); // The others are not to blame, and so lose no attempt.
        throw failure;
      }
    }
  }

  /**
   * Holds messages that the application already has, in another process. It is too late to refuse
   * them for lack of room, so {@link #checkCanReceive} refuses the next. If the work is over, they
   * go back, flagged as redelivered.
   */
  public synchronized void receiveRemotely(List<? extends Receipt> messages, long sessionId) {
    try {
      checkOpen();
    } catch (RuntimeException e) {
      newRelease(Seen.MAYBE).add(messages).start();
      throw e;
    }
    for (Receipt delivered : messages) {
      try {
        if (!overfull) {
          pending.makeRoomToReceive();
        }
      } catch (RuntimeException e) {
        overfull = true;
      }
      hold(delivered, sessionId);
    }
  }

  /** Throws, with the limit's name, if a remote consumer must be sent no more messages for now. */
  public void checkCanReceive() {
    if (overfull) {
      synchronized (this) {
        pending.makeRoomToReceive();
        overfull = false;
      }
    }
  }

  /** Stops holding one message, and returns it; null if it is not held. */
  synchronized @Nullable Receipt stopHolding(MessageName message) {
    return pending.removeReceipt(message.queueId(), message.key());
  }

  /** Tells why a message that is not held has gone back; null if it did not time out. */
  synchronized @Nullable String whyReturned(MessageName message) {
    return timeouts == null ? null : timeouts.takeCause(message);
  }

  /** Hands one message to another unit of work, if it is held here. */
  public void transfer(Delivery delivery, UnitOfWork to) {
    Receipt receipt = stopHolding(MessageName.of(delivery));
    if (receipt != null) {
      to.receive(receipt, NO_SESSION);
    } else {
      passOnTimeout(MessageName.of(delivery), to);
    }
  }

  /** Keeps another unit of work from committing, if a message that it was to have timed out. */
  void passOnTimeout(MessageName message, UnitOfWork to) {
    MessageQueue queue = router.destinations().registry().find(message.queueId());
    if (whyReturned(message) != null && queue != null) {
      to.receiveTooLate(queue, message.key());
    }
  }

  /** As {@link PendingWork#loanFrom}, unless the work is over. */
  synchronized Assignments.Loan loanFrom(Assignments lender, Supplier<Assignments.Loan> newLoan) {
    checkOpen();
    return pending.loanFrom(lender, newLoan);
  }

  /** Acknowledges one message by itself. */
  public Completion acknowledge(Delivery delivery) {
    Receipt receipt = stopHolding(MessageName.of(delivery));
    String cause = receipt == null ? whyReturned(MessageName.of(delivery)) : null;
    if (cause != null) {
      throw BrokerErrors.illegalState(cause + " It is too late to acknowledge it.");
    }
    return receipt == null ? Completion.DONE : acknowledger.acknowledge(receipt);
  }

  /** Acknowledges every message. If one has timed out, the others go back too. */
  public synchronized Completion acknowledgeAll(SendWaiter waiter) {
    checkNotRefusing();
    checkInTime(BrokerException.Reason.ILLEGAL_STATE, "Nothing was acknowledged.");
    return commit(waiter);
  }

  /** Gives one message back to its queue. */
  public void release(Delivery delivery, boolean seen) {
    Receipt receipt = stopHolding(MessageName.of(delivery));
    if (receipt != null) {
      newRelease(seen ? Seen.YES : Seen.NO).add(List.of(receipt)).start();
    } else {
      whyReturned(MessageName.of(delivery)); // It is where it is wanted, so nobody is told.
    }
  }

  synchronized boolean isEmpty() {
    return pending.isEmpty() && !droppedDuplicate && (timeouts == null || timeouts.cause() == null);
  }

  /**
   * Commits a session's work, along with its record for the {@link SessionLedger} if it has one.
   */
  public synchronized Completion commit(SendWaiter waiter, @Nullable RoutedMessage ledgerRecord) {
    checkNotRefusing(); // A close may have rolled the work back, which must not pass for a commit.
    if (ledgerRecord != null && !hasLedgerRecord) {
      pending.addMarker(ledgerRecord);
      hasLedgerRecord = true; // A commit that would block is made again.
    }
    return commit(waiter);
  }

  /** Starts to commit everything. If this throws, everything has been rolled back. */
  synchronized Completion commit(SendWaiter waiter) {
    checkInTime(BrokerException.Reason.ROLLED_BACK, "The transaction was rolled back.");
    if (isEmpty()) {
      return Completion.DONE;
    }
    try {
      pending.checkIntact();
      Completion completion =
          pending.isAllInMemory()
              ? pending.commitFromMemory(waiter)
              : reserveOnDisk(waiter).commit(prepared, List.of());
      if (droppedDuplicate && completion.equals(Completion.DONE)) {
        completion = storage.log().barrier();
      }
      reset(true);
      return completion;
    } catch (RuntimeException e) {
      throw rollBackAfter(e);
    }
  }

  /**
   * Puts everything on disk, reserves its room, and returns its id. If this throws, everything has
   * been rolled back.
   */
  synchronized long prepare(SendWaiter waiter) {
    checkInTime(BrokerException.Reason.ROLLED_BACK, "The XA branch was rolled back.");
    try {
      pending.checkIntact();
      admitPrepare();
      return reserveOnDisk(waiter).id();
    } catch (RuntimeException e) {
      throw rollBackAfter(e);
    }
  }

  /** A branch that has sent nothing has passed no check of the disk yet, and could fill it. */
  private void admitPrepare() {
    if (pending.stats().total().sent() == 0) {
      prepareBytes = LargeTransaction.LEAST_DISK_BYTES + pending.receiptDiskBytes();
      if (!prepareCredit.admit(prepareBytes)) {
        lost = true; // The messages are not to blame, and so lose no attempt.
        throw prepareCredit.refusal();
      }
    }
  }

  private LargeTransaction reserveOnDisk(SendWaiter waiter) {
    LargeTransaction transaction = pending.moveAllToDisk();
    transaction.checkCanCommit();
    prepared = SpaceReservation.acquire(transaction.demand(), waiter);
    return transaction;
  }

  /** Commits what was prepared, atomically with some other commands. It cannot lack room. */
  synchronized void commitPrepared(List<Command> alongside) {
    if (decision == null) {
      decision = new Decision(true, pending.onDisk().commit(prepared, alongside));
    }
    awaitDecision(true);
    prepareCredit.repay(prepareBytes);
    reset(true);
  }

  /** Drops what was sent, and gives back what was received as seen. */
  public void rollback() {
    rollback(List.of());
  }

  /** Rolls back, and waits until the commands that record that decision are durable. */
  synchronized void rollback(List<Command> alongside) {
    if (decision != null) {
      awaitDecision(false);
      return;
    }
    if (!alongside.isEmpty()) {
      // First, or a crash could leave a branch that is still prepared but has let go of messages.
      decision = new Decision(false, storage.log().commit(alongside));
    }
    undo(lost ? Seen.MAYBE : Seen.YES);
    if (decision != null) {
      // The same sync saves the attempts that were just used up.
      decision = new Decision(false, storage.log().barrier());
      awaitDecision(false);
    }
  }

  private void undo(Seen seen) {
    Runnable undo = pending.toUndo(() -> newRelease(seen));
    prepared.release();
    reset(false);
    storage.retries().run(undo);
  }

  /** Makes a rollback use up no delivery attempts, since it is not the application's doing. */
  public void markLost() {
    lost = true;
  }

  private MessageRelease newRelease(Seen seen) {
    return acknowledger.newRelease(seen, redelivery);
  }

  private void awaitDecision(boolean commit) {
    if (requireNonNull(decision).commit() != commit) {
      throw BrokerErrors.illegalState(
          "The branch has been decided the other way, and that is waiting to be written.");
    }
    decision.completion().await();
    decision = null;
  }

  /** Refuses all later sends and receipts, with a reason. */
  public synchronized void refuse(BrokerException.Reason reason, String why) {
    refusal = new BrokerException(reason, why);
  }

  private RuntimeException rollBackAfter(RuntimeException cause) {
    if (cause instanceof WouldBlock) {
      return cause;
    }
    router.countRefused(pending.stats(), cause);
    try {
      rollback();
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
    }
    return cause;
  }

  private void reset(boolean committed) {
    pending.clear();
    overfull = false;
    prepared = SpaceReservation.NONE;
    droppedDuplicate = false;
    hasLedgerRecord = false;
    duplicateIds.decide(claims, committed);
    if (timeouts != null) {
      timeouts.checkAt(Timers.NEVER);
      timeouts = null;
    }
  }

  private void checkOpen() {
    checkNotRefusing();
    pending.checkIntact();
  }

  private void checkNotRefusing() {
    if (refusal != null) {
      throw new BrokerException(refusal.reason(), String.valueOf(refusal.getMessage()));
    }
  }
}
