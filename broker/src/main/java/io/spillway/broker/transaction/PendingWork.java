package io.spillway.broker.transaction;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.QueueLease;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.ReceiptSource;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Where a unit of work keeps what it has sent and received: in memory within the {@link
 * SessionBudgets}, and past them in a {@link LargeTransaction}. Guarded by that unit.
 */
final class PendingWork {
  private static final int OVERDUE_PER_STEP = 1024;

  private final TransactionStats stats = new TransactionStats();
  private final QueueRegistry queues;
  private final Storage storage;
  private final WriteBuffer buffer;
  private final Receipts receipts;
  private final TallyBudget tallies;
  private final QueueLease lease = new QueueLease();
  private final List<Assignments.Loan> loans = new ArrayList<>(0);
  private @Nullable LargeTransaction large;
  private @Nullable AckDeadlines deadlines;
  private @Nullable RuntimeException failure;

  PendingWork(
      Storage storage, Destinations destinations, BrokerSettings settings, SessionBudgets budgets) {
    this.storage = storage;
    this.queues = destinations.registry();
    this.buffer = new WriteBuffer(storage, settings, budgets.sends());
    this.receipts = new Receipts(storage.memory(), settings, budgets.receipts());
    this.tallies = new TallyBudget(storage.memory(), settings.memoryLimit(), budgets.tallies());
  }

  TransactionStats stats() {
    return stats;
  }

  /** Takes up what the stores hold for a branch that was prepared before a restart. */
  void restore(long transactionId) {
    large = LargeTransaction.restore(storage, queues, transactionId);
    large.announce(stats);
    lease.add(large.queues());
    tallies.set(large.queueCount());
  }

  boolean isEmpty() {
    return buffer.sends().isEmpty() && receipts.all().isEmpty() && large == null;
  }

  boolean isAllInMemory() {
    return large == null;
  }

  /** Adds one of the broker's own messages, which is to share the fate of the rest. */
  void addMarker(RoutedMessage marker) {
    buffer.add(marker);
  }

  /** Throws if there is no heap to tally the queues that a send goes to. */
  void checkRoomFor(List<SendPart> parts) {
    int newQueues = 0;
    for (SendPart part : parts) {
      newQueues += large == null ? part.send().queueCount() : large.newQueuesOf(part.send());
    }
    tallies.checkRoom(newQueues);
  }

  /** Adds a message, on whose queues the caller has a lease. */
  void addSend(Address destination, RoutedMessage send) {
    lease.add(send.journalled());
    lease.add(send.unjournalled());
    buffer.add(send);
    if (buffer.isFull()) {
      moveSendsToDisk();
    }
    stats.sent(1, stats.isEmpty() ? storage.now() : 0);
    if (destination.isQueue() && send.queueCount() > 0) {
      stats.sentTo(send.onlyQueue().id(), 1);
    }
  }

  /** Moves receipts to disk if that is due, or throws with the limit that is in the way. */
  void makeRoomToReceive() {
    if (receipts.isFull()) {
      tallies.checkRoom(0);
      DiskFloor full = floorRefusing(floor -> floor.admitOptionalWrite(receipts.diskBytes()));
      if (full == null) {
        moveTimedReceiptsToDisk();
      } else if (!receipts.canOverrun()) {
        throw BrokerErrors.noRoom(
            "%s, and has no room to record that this session holds %s messages. Acknowledge or commit them, or free some room."
                .formatted(full.describeWellBelow(), stats.total().received()));
      }
    } else if (receipts.blocksOthers()
        && floorRefusing(floor -> floor.admit(receipts.diskBytes())) == null) {
      moveTimedReceiptsToDisk();
    }
  }

  /** Returns a floor that keeps the receipts from moving to disk; null if none does. */
  private @Nullable DiskFloor floorRefusing(Predicate<DiskFloor> admits) {
    return Stream.concat(Stream.of(storage.diskFloor()), receipts.spillFloors().stream())
        .filter(admits.negate())
        .findFirst()
        .orElse(null);
  }

  private void moveTimedReceiptsToDisk() {
    for (Receipt receipt : receipts.all()) {
      if (AckDeadlines.of(receipt) != Timers.NEVER) {
        deadlines = deadlines != null ? deadlines : new AckDeadlines(storage);
        deadlines.add(receipt);
      }
    }
    moveReceiptsToDisk();
  }

  /** As {@link ReceiptSource#peek}. Those on disk are the older ones. */
  List<Receipt> peek(MessageQueue queue, int limit) {
    return Stream.concat(
            large == null ? Stream.empty() : large.peek(queue, limit),
            receipts.all().stream().filter(receipt -> receipt.queue().equals(queue)))
        .limit(limit)
        .toList();
  }

  void addReceipt(Receipt message) {
    receipts.add(message);
    stats.received(message.queue().id(), 1, message.deliveredAtMillis());
  }

  /** Returns the list of what it has from one consumer, to which a rollback gives that back. */
  Assignments.Loan loanFrom(Assignments lender, Supplier<Assignments.Loan> newLoan) {
    for (Assignments.Loan loan : loans) {
      if (loan.isFrom(lender)) {
        return loan;
      }
    }
    loans.add(newLoan.get());
    return loans.get(loans.size() - 1);
  }

  /** Stops holding one message, and returns it; null if it is not held. */
  @Nullable Receipt removeReceipt(long queueId, long key) {
    Receipt receipt = stopHolding(queueId, key);
    try {
      releaseIfNoneHeld(queueId);
    } catch (RuntimeException e) {
      // The receipt must reach the caller. The end of the work releases the rest.
      LoggerFactory.getLogger(PendingWork.class).debug("A transaction's holds cannot be read", e);
    }
    return receipt;
  }

  /** As {@link LargeTransaction#releaseIfNoneHeld}. */
  void releaseIfNoneHeld(long queueId) {
    MessageQueue queue = large == null ? null : queues.find(queueId);
    if (queue != null) {
      stats.received(queueId, -onDisk().releaseIfNoneHeld(queue), stats.sinceMillis());
    }
  }

  private @Nullable Receipt stopHolding(long queueId, long key) {
    Receipt receipt = receipts.remove(queueId, key);
    MessageQueue queue = receipt == null && large != null ? queues.find(queueId) : null;
    if (queue != null) {
      receipt = onDisk().stopHolding(queue, key);
    }
    if (receipt != null) {
      stats.received(queueId, -1, 0);
      if (!receipts.all().isEmpty() && large == null && buffer.sends().isEmpty()) {
        // A session that always has a few messages in hand must not look stuck to an operator.
        stats.setSince(receipts.all().iterator().next().deliveredAtMillis());
      }
    }
    return receipt;
  }

  /** Stops holding some of the messages whose {@code ackTimeout} has run out, oldest first. */
  void removeOverdue(long now, List<Receipt> overdue) {
    for (int i = 0; deadlines != null && i < OVERDUE_PER_STEP; i++) {
      MessageName name = deadlines.firstOverdue(now);
      if (name == null) {
        break;
      }
      Receipt receipt = stopHolding(name.queueId(), name.key());
      deadlines.removeFirst();
      if (receipt != null) {
        overdue.add(receipt);
      }
    }
    if (deadlines == null || deadlines.firstOverdue(now) == null) {
      for (Receipt receipt : receipts.removeIf(each -> AckDeadlines.of(each) <= now)) {
        stats.received(receipt.queue().id(), -1, 0);
        overdue.add(receipt);
      }
    }
  }

  /** Returns the queues whose overdue messages cannot be found, as their deadlines were lost. */
  List<MessageQueue> takeQueuesOverdueOnDisk(long now) {
    if (deadlines == null || !deadlines.isLost() || deadlines.next() > now) {
      return List.of();
    }
    deadlines = null;
    return onDisk().queuesWithAckTimeout();
  }

  /** Returns when a message may next be overdue, or {@link Timers#NEVER}. */
  long nextDeadline() {
    return receipts.all().stream()
        .mapToLong(AckDeadlines::of)
        .reduce(deadlines == null ? Timers.NEVER : deadlines.next(), Math::min);
  }

  /** Returns about how much disk the receipts that are in memory would take. */
  long receiptDiskBytes() {
    return receipts.diskBytes();
  }

  /** Starts to commit work that {@link #isAllInMemory}. */
  Completion commitFromMemory(SendWaiter waiter) {
    Completion completion =
        CompoundCommit.reserve(storage, buffer.sends(), receipts.all(), waiter)
            .onDecided(buffer.release())
            .submit();
    buffer.handOver();
    return completion;
  }

  LargeTransaction moveAllToDisk() {
    moveSendsToDisk();
    moveReceiptsToDisk();
    return onDisk();
  }

  private void moveSendsToDisk() {
    try {
      onDisk().add(buffer.sends());
    } catch (RuntimeException e) {
      failure = e; // Part of it may have been written, so it can now only be rolled back.
      throw e;
    }
    buffer.clear();
    tallies.set(onDisk().queueCount());
  }

  private void moveReceiptsToDisk() {
    onDisk().hold(receipts);
    tallies.set(onDisk().queueCount());
  }

  /** Returns the part that is on disk, which may be empty. */
  LargeTransaction onDisk() {
    if (large == null) {
      large = new LargeTransaction(storage, storage.allocateSequences(1));
    }
    return large;
  }

  /** Returns the step that undoes everything. Call {@link #clear} before it is run. */
  Runnable toUndo(Supplier<MessageRelease> newRelease) {
    loans.forEach(loan -> loan.takeBack(this));
    MessageRelease newer = newRelease.get().add(receipts.all());
    LargeTransaction transaction = large;
    if (transaction == null) {
      return newer;
    }
    MessageRelease older = newRelease.get();
    return () -> {
      transaction.releaseHeld(older);
      newer.run();
      transaction.rollback();
    };
  }

  void clear() {
    loans.forEach(Assignments.Loan::end);
    loans.clear();
    buffer.clear();
    receipts.clear();
    stats.clear();
    lease.close();
    tallies.set(0);
    large = null;
    failure = null;
    if (deadlines != null) {
      deadlines.drop();
      deadlines = null;
    }
  }

  void checkIntact() {
    if (failure != null) {
      String message = "The transaction could not be written, and can only be rolled back. ";
      throw new BrokerException(
          BrokerException.Reason.UNAVAILABLE, message + failure.getMessage(), failure);
    }
  }
}
