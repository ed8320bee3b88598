package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Client;
import io.spillway.broker.queue.Storage;
import io.spillway.broker.queue.Taken;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session or an XA branch has sent and received and not yet settled, in bounded memory.
 * After a commit or a rollback it is empty, and can be used again. Guarded by its monitor.
 */
public final class UnitOfWork {
  /** When memory is short, a unit moves to disk early, but not in runs smaller than this. */
  private static final int MIN_RUN_BYTES = 32 << 10;

  private static final int LARGE_MESSAGE_BYTES = 1 << 20;

  private final Postbox postbox;
  private final Storage storage;
  private final WriteBuffer buffer;
  private final Receipts receipts = new Receipts();
  private final Holdings holdings = new Holdings();
  private final DuplicateIds.Claims claims = new DuplicateIds.Claims();
  private @Nullable LargeTransaction large;
  private SpaceReservation prepared = SpaceReservation.NONE;
  private boolean droppedDuplicate;
  private volatile boolean holdsHuge;
  private volatile boolean lost;
  private volatile ClientRedelivery redelivery = ClientRedelivery.NONE;
  private @Nullable Decision decision;
  private @Nullable RuntimeException failure;
  private @Nullable BrokerException refusal;

  /** A prepared branch's end. If a failed write holds it up, a second call only waits again. */
  private record Decision(boolean commit, Completion completion) {}

  public UnitOfWork(Postbox postbox) {
    this.postbox = postbox;
    this.storage = postbox.storage;
    this.buffer = new WriteBuffer(storage);
  }

  /** Returns the work of a branch that was prepared before a restart, with its reservations. */
  static UnitOfWork restore(Postbox postbox, long transactionId) {
    var unit = new UnitOfWork(postbox);
    unit.large = LargeTransaction.restore(postbox.storage, transactionId);
    unit.large.announce(unit.holdings);
    unit.prepared = SpaceReservation.restore(unit.large.demand());
    for (MessageStore store : postbox.storage.openStores().values()) {
      postbox.duplicateIds.restore(unit.claims, store, transactionId);
    }
    return unit;
  }

  /** Sets a client's own policy, which overrides a queue's for whatever this work gives back. */
  public void setRedelivery(ClientRedelivery policy) {
    redelivery = policy;
  }

  /** Returns the tally of this work, which can be read while a commit waits. */
  public Holdings holdings() {
    return holdings;
  }

  /** Adds a message to be sent at commit. */
  public void send(Address destination, EncodedMessage message, Client sender, Patience patience) {
    Routed send = postbox.route(destination, message, sender);
    postbox.awaitDisk(send, true, patience);
    synchronized (this) {
      checkOpen();
      if (message.duplicateId() != null) {
        Routed marker = postbox.duplicateIds.claim(claims, destination, message, patience);
        if (marker == null) {
          droppedDuplicate = true;
          return;
        }
        buffer.add(marker);
      }
      buffer.add(send);
      holdings.sent(1, holdings.isEmpty() ? storage.now() : 0);
      if (destination.isQueue()) {
        holdings.sentTo(send.onlyQueue().id(), 1);
      }
      if (isTooLarge(buffer.sends().size(), buffer.bytes())) {
        moveToDisk(true, false);
      }
    }
  }

  /** Holds a message that has been taken from its queue. If it cannot, the message goes back. */
  public synchronized void receive(Taken taken) {
    try {
      checkOpen();
      // The newest stays in memory, so that acknowledging it at once costs nothing more.
      if (isTooLarge(receipts.all().size(), receipts.bytes())) {
        moveToDisk(false, true);
      }
    } catch (RuntimeException e) {
      postbox.deadLetters.giveBack(List.of(taken), false);
      throw e;
    }
    receipts.add(taken);
    holdings.received(taken.queue().id(), 1, taken.takenAtMillis());
  }

  /**
   * Holds messages that the application has in another process, and so need not be in memory. Those
   * that it cannot hold go back.
   */
  public synchronized void receiveRemotely(List<Taken> messages) {
    for (int i = 0; i < messages.size(); i++) {
      try {
        receiveRemotely(messages.get(i));
      } catch (RuntimeException e) {
        postbox.deadLetters.giveBack(messages.subList(i + 1, messages.size()), false);
        throw e;
      }
    }
  }

  private void receiveRemotely(Taken taken) {
    receive(taken);
    long cost = taken.entry().cost();
    if (cost >= LARGE_MESSAGE_BYTES) {
      // Even two of the largest, kept beside the next one's reading, can leave no gap in the heap.
      boolean huge = cost > postbox.settings.memoryLimit() / 8;
      holdsHuge = holdsHuge || huge;
      if (huge || storage.memory().isExceeded()) {
        moveToDisk(false, true);
      }
    }
  }

  private boolean isTooLarge(int count, long bytes) {
    return count >= postbox.settings.largeTransactionMessages()
        || bytes >= postbox.settings.largeTransactionSize()
        || (bytes >= MIN_RUN_BYTES && storage.memory().isExceeded());
  }

  private LargeTransaction moveToDisk(boolean sent, boolean received) {
    if (large == null) {
      large = new LargeTransaction(storage, storage.takeNumbers(1));
    }
    try {
      if (sent) {
        large.add(buffer.sends());
        buffer.clear();
      }
      if (received) {
        large.hold(receipts.all(), receipts);
      }
      return large;
    } catch (RuntimeException e) {
      failure = e; // Part of it may have been written, so it can now only be rolled back.
      throw e;
    }
  }

  /** Stops holding one message, and returns it; null if it is not held. */
  public synchronized @Nullable Taken remove(Delivery delivery) {
    Taken taken = receipts.remove(delivery);
    if (taken == null && large != null) {
      taken = large.takeBack(delivery);
    }
    if (taken != null) {
      holdings.received(delivery.queueId(), -1, 0);
      if (!receipts.all().isEmpty() && large == null && buffer.sends().isEmpty()) {
        // A session that always has a few messages in hand is not thereby stuck.
        holdings.setSince(receipts.all().iterator().next().takenAtMillis());
      }
    }
    return taken;
  }

  /** Acknowledges one message by itself. */
  public Completion acknowledge(Delivery delivery) {
    if (!holdsHuge) {
      return acknowledgeNow(delivery);
    }
    synchronized (this) {
      synchronized (postbox.hugeReadBack) {
        return acknowledgeNow(delivery);
      }
    }
  }

  private Completion acknowledgeNow(Delivery delivery) {
    Taken taken = remove(delivery);
    return taken == null ? Completion.DONE : postbox.consume(List.of(taken));
  }

  /** Gives one message back to its queue. */
  public void release(Delivery delivery, boolean seen) {
    Taken taken = remove(delivery);
    if (taken != null) {
      postbox.deadLetters.giveBack(List.of(taken), seen);
    }
  }

  synchronized boolean isEmpty() {
    return buffer.sends().isEmpty()
        && receipts.all().isEmpty()
        && large == null
        && !droppedDuplicate;
  }

  /** Commits a session's work, along with its stamp for the {@link SessionLedger} if it has one. */
  public synchronized Completion commit(Patience patience, @Nullable Routed stamp) {
    checkNotRefusing(); // A close may have rolled the work back, and what is left is not it.
    if (stamp != null) {
      buffer.add(stamp);
    }
    return commit(patience);
  }

  /** Starts to commit everything. If this throws, everything has been rolled back. */
  synchronized Completion commit(Patience patience) {
    if (isEmpty()) {
      return Completion.DONE;
    }
    try {
      checkIntact();
      Completion completion =
          large == null
              ? postbox.commit(buffer.sends(), receipts.all(), patience)
              : reserveOnDisk(patience).commit(prepared, List.of());
      if (droppedDuplicate && completion.equals(Completion.DONE)) {
        completion = postbox.afterEarlierWrites();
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
  synchronized long prepare(Patience patience) {
    try {
      checkIntact();
      return reserveOnDisk(patience).id();
    } catch (RuntimeException e) {
      throw rollBackAfter(e);
    }
  }

  private LargeTransaction reserveOnDisk(Patience patience) {
    LargeTransaction transaction = moveToDisk(true, true);
    prepared = SpaceReservation.acquire(transaction.demand(), storage, patience);
    return transaction;
  }

  /** Commits what was prepared, atomically with some other commands. It cannot lack room. */
  synchronized void commitPrepared(List<Command> alongside) {
    if (decision == null) {
      decision = new Decision(true, requireNonNull(large).commit(prepared, alongside));
    }
    awaitDecision(true);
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
    LargeTransaction transaction = large;
    Collection<Taken> received = receipts.all();
    if (!alongside.isEmpty()) {
      // First, or a crash could leave a branch that is still prepared but has let go of messages.
      long position = storage.journal().submit(alongside);
      decision = new Decision(false, CompoundCommit.completionAt(storage, position));
    }
    Object turn = holdsHuge ? postbox.hugeReadBack : this;
    prepared.release();
    reset(false);
    if (transaction != null) {
      synchronized (turn) {
        transaction.releaseHeld(this::giveBack);
      }
      transaction.rollback();
    }
    giveBack(received);
    if (decision != null) {
      // The same sync saves the attempts that were just used up.
      decision = new Decision(false, postbox.afterEarlierWrites());
      awaitDecision(false);
    }
  }

  /** Makes a rollback use up no delivery attempts, since it is not the application's doing. */
  public void markLost() {
    lost = true;
  }

  private void giveBack(Collection<Taken> messages) {
    if (lost) {
      messages.forEach(taken -> taken.queue().inFlight().doubt(List.of(taken)));
    }
    postbox.deadLetters.giveBack(messages, !lost);
  }

  private void awaitDecision(boolean commit) {
    if (requireNonNull(decision).commit() != commit) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The branch has been decided the other way, and that is waiting to be written.");
    }
    decision.completion().await();
    decision = null;
  }

  /** Takes no more messages. Whoever offers one is told why. */
  public synchronized void refuse(BrokerException.Reason reason, String why) {
    refusal = new BrokerException(reason, why);
  }

  private RuntimeException rollBackAfter(RuntimeException cause) {
    try {
      rollback();
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
    }
    return cause;
  }

  private void reset(boolean committed) {
    buffer.clear();
    receipts.clear();
    holdings.clear();
    large = null;
    holdsHuge = false;
    prepared = SpaceReservation.NONE;
    droppedDuplicate = false;
    failure = null;
    postbox.duplicateIds.decide(claims, committed);
  }

  private void checkOpen() {
    checkNotRefusing();
    checkIntact();
  }

  private void checkNotRefusing() {
    if (refusal != null) {
      throw new BrokerException(refusal.reason(), String.valueOf(refusal.getMessage()));
    }
  }

  private void checkIntact() {
    if (failure != null) {
      throw new BrokerException(
          BrokerException.Reason.UNAVAILABLE,
          "The transaction could not be written, and can only be rolled back. "
              + failure.getMessage(),
          failure);
    }
  }
}
