package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Client;
import io.spillway.broker.queue.Receipt;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session or an XA branch has sent and received and not yet settled, in bounded memory.
 * After a commit or a rollback it is empty, and can be used again. Guarded by its monitor.
 */
public final class UnitOfWork {
  private final Postbox postbox;
  private final Storage storage;
  private final PendingWork pending;
  private final DuplicateIds.Claims claims = new DuplicateIds.Claims();
  private SpaceReservation prepared = SpaceReservation.NONE;
  private long prepareBytes;
  private boolean droppedDuplicate;
  private volatile boolean overfull;
  private volatile boolean lost;
  private boolean restored;
  private volatile ClientRedelivery redelivery = ClientRedelivery.NONE;
  private @Nullable Decision decision;
  private @Nullable BrokerException refusal;

  /** A prepared branch's end. If a failed write holds it up, a second call only waits again. */
  private record Decision(boolean commit, Completion completion) {}

  public UnitOfWork(Postbox postbox) {
    this.postbox = postbox;
    this.storage = postbox.storage;
    this.pending = new PendingWork(postbox);
  }

  /** Returns the work of a branch that was prepared before a restart, with its reservations. */
  static UnitOfWork restore(Postbox postbox, long transactionId) {
    var unit = new UnitOfWork(postbox);
    unit.pending.restore(transactionId);
    unit.prepared = SpaceReservation.restore(unit.pending.onDisk().demand());
    for (MessageStore store : postbox.storage.openStores().values()) {
      postbox.duplicateIds.restore(unit.claims, store, transactionId);
    }
    unit.restored = true;
    return unit;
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
  public Holdings holdings() {
    return pending.holdings;
  }

  /** Adds a message to be sent at commit. */
  public void send(Address destination, EncodedMessage message, Client sender, Patience patience) {
    try {
      Routed send = postbox.route(destination, message, sender);
      postbox.awaitDisk(send, true, patience);
      add(destination, send, patience);
    } catch (RuntimeException e) {
      throw postbox.refused(destination, e);
    }
  }

  private synchronized void add(Address destination, Routed send, Patience patience) {
    checkOpen();
    pending.checkRoomFor(send);
    if (send.message().duplicateId() != null) {
      Routed marker = postbox.duplicateIds.claim(claims, destination, send.message(), patience);
      if (marker == null) {
        droppedDuplicate = true;
        return;
      }
      pending.addMarker(marker);
    }
    pending.addSend(destination, send);
  }

  /** Holds a message that has been taken from its queue. If it cannot, the message goes back. */
  public synchronized void receive(Receipt message) {
    try {
      checkOpen();
      // The newest stays in memory, so that acknowledging it at once costs nothing more.
      pending.makeRoomToReceive();
    } catch (RuntimeException e) {
      giveBack(GiveBack.Seen.NO).add(List.of(message)).start();
      throw e;
    }
    pending.addReceipt(message);
  }

  /**
   * Holds messages that the application already has, in another process. It is too late to refuse
   * them for lack of room, so {@link #checkCanReceive} refuses the next. If the work is over, they
   * go back.
   */
  public synchronized void receiveRemotely(List<Taken> messages) {
    try {
      checkOpen();
    } catch (RuntimeException e) {
      giveBack(GiveBack.Seen.NO).add(messages).start();
      throw e;
    }
    for (Taken taken : messages) {
      try {
        if (!overfull) {
          pending.makeRoomToReceive();
        }
      } catch (RuntimeException e) {
        overfull = true;
      }
      pending.addReceipt(taken);
    }
  }

  /** Throws, with the limit's name, if a remote consumer must be lent no more for now. */
  public void checkCanReceive() {
    if (overfull) {
      synchronized (this) {
        pending.makeRoomToReceive();
        overfull = false;
      }
    }
  }

  /** Stops holding one message, and returns it; null if it is not held. */
  private synchronized @Nullable Receipt takeOut(Delivery delivery) {
    return pending.removeReceipt(delivery);
  }

  /** Hands one message to another unit of work, if it is held here. */
  public void transfer(Delivery delivery, UnitOfWork to) {
    Receipt receipt = takeOut(delivery);
    if (receipt != null) {
      to.receive(receipt);
    }
  }

  /** Acknowledges one message by itself. */
  public Completion acknowledge(Delivery delivery) {
    Receipt receipt = takeOut(delivery);
    return receipt == null ? Completion.DONE : postbox.consume(List.of(receipt));
  }

  /** Gives one message back to its queue. */
  public void release(Delivery delivery, boolean seen) {
    Receipt receipt = takeOut(delivery);
    if (receipt != null) {
      giveBack(seen ? GiveBack.Seen.YES : GiveBack.Seen.NO).add(List.of(receipt)).start();
    }
  }

  synchronized boolean isEmpty() {
    return pending.isEmpty() && !droppedDuplicate;
  }

  /** Commits a session's work, along with its stamp for the {@link SessionLedger} if it has one. */
  public synchronized Completion commit(Patience patience, @Nullable Routed stamp) {
    checkNotRefusing(); // A close may have rolled the work back, and what is left is not it.
    if (stamp != null) {
      pending.addMarker(stamp);
    }
    return commit(patience);
  }

  /** Starts to commit everything. If this throws, everything has been rolled back. */
  synchronized Completion commit(Patience patience) {
    if (isEmpty()) {
      return Completion.DONE;
    }
    try {
      pending.checkIntact();
      Completion completion =
          pending.isAllInMemory()
              ? pending.commitFromMemory(patience)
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
      pending.checkIntact();
      admitPrepare();
      return reserveOnDisk(patience).id();
    } catch (RuntimeException e) {
      throw rollBackAfter(e);
    }
  }

  /** One that has sent something was admitted then. Others could prepare and roll back for ever. */
  private void admitPrepare() {
    if (pending.holdings.total().sent() == 0) {
      prepareBytes = LargeTransaction.LEAST_DISK_BYTES + pending.receiptDiskBytes();
      if (!postbox.prepareCredit.admit(prepareBytes)) {
        lost = true; // The messages are not to blame, and so lose no attempt.
        throw new BrokerException(
            BrokerException.Reason.NO_ROOM,
            storage.diskFloor().describeUpkeep()
                + ", and has no room to prepare more XA branches. Commit those that are prepared, or free some room.");
      }
    }
  }

  private LargeTransaction reserveOnDisk(Patience patience) {
    LargeTransaction transaction = pending.moveAllToDisk();
    transaction.checkCanCommit();
    prepared = SpaceReservation.acquire(transaction.demand(), storage, patience);
    return transaction;
  }

  /** Commits what was prepared, atomically with some other commands. It cannot lack room. */
  synchronized void commitPrepared(List<Command> alongside) {
    if (decision == null) {
      decision = new Decision(true, pending.onDisk().commit(prepared, alongside));
    }
    awaitDecision(true);
    postbox.prepareCredit.repay(prepareBytes);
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
      long position = storage.journal().submit(alongside);
      decision = new Decision(false, CompoundCommit.completionAt(storage, position));
    }
    GiveBack.Seen seen = lost ? GiveBack.Seen.MAYBE : GiveBack.Seen.YES;
    Runnable undo = pending.toUndo(() -> giveBack(seen));
    prepared.release();
    reset(false);
    storage.monitor().retries().run(undo);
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

  private GiveBack giveBack(GiveBack.Seen seen) {
    return new GiveBack(postbox, seen, redelivery);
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
    postbox.countRefused(pending.holdings, cause);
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
    postbox.duplicateIds.decide(claims, committed);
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
