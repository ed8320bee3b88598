package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessagePointer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.transaction.AssignmentTable.Row;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.Completion;
import io.spillway.link.Seen;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The messages that are assigned to one consumer, by id. A unit of work that never commits holds
 * them, so they take bounded heap and keep their groups' order as any received message does.
 *
 * <p>Guarded by its monitor, which comes after a transaction's unit of work and before its own.
 */
public final class Assignments {
  /** Ids start from the clock, so that one from before a restart never names another message. */
  private static final int ID_BITS_PER_MILLISECOND = 20;

  private static final AtomicLong LAST_ID = new AtomicLong();
  private static final int MESSAGES_PER_STEP = 1024;

  /** Keeps a message that its client will not have from going straight back to that client. */
  private static final Duration REFUSED_DELAY = Duration.ofSeconds(10);

  private final MessageRouter router;
  private final Storage storage;
  private final long sessionId;
  private final UnitOfWork held;
  private final AssignmentTable table;
  private final long firstId;
  private List<Receipt> accepted = new ArrayList<>(0);
  private Completion lastRemoval = Completion.DONE;
  private long lastId;
  private long lastSeenId;
  private final AtomicLong unseenCount = new AtomicLong();
  private boolean closed;

  /** The messages that one transaction has accepted, which come back if it rolls back. */
  final class Loan {
    private final AssignmentTable rows = newTable();

    boolean isFrom(Assignments lender) {
      return lender.equals(Assignments.this);
    }

    /** Whatever stays with the transaction goes back to its queue with the rollback. */
    void takeBack(PendingWork transaction) {
      synchronized (Assignments.this) {
        try {
          for (Row row = next(); row != null && !closed; row = next()) {
            rows.remove(row.id());
            restore(row, transaction.removeReceipt(row.message().queueId(), row.message().key()));
          }
        } catch (RuntimeException e) {
          LoggerFactory.getLogger(Assignments.class)
              .warn("Messages that were rolled back go back to their queue. {}", e.getMessage());
        }
      }
    }

    private @Nullable Row next() {
      return rows.first(0, Long.MAX_VALUE);
    }

    void end() {
      synchronized (Assignments.this) {
        rows.clear();
      }
    }
  }

  public Assignments(MessageRouter router, long sessionId) {
    this.router = router;
    this.storage = router.storage();
    this.sessionId = sessionId;
    this.held = router.newUnitOfWork();
    this.table = newTable();
    this.lastId = LAST_ID.accumulateAndGet(storage.now() << ID_BITS_PER_MILLISECOND, Math::max);
    this.firstId = lastId + 1;
    held.markLost(); // A message that outstays its ackTimeout may never have left the prefetch.
  }

  private AssignmentTable newTable() {
    return new AssignmentTable(storage, router.budgets().receipts());
  }

  /** Returns what holds the messages, for an operator to look at. */
  public UnitOfWork work() {
    return held;
  }

  /** Holds a message, and returns its id. If it cannot, the message goes back. */
  public synchronized long add(InFlightMessage message) {
    held.receive(message, sessionId);
    lastId = LAST_ID.incrementAndGet();
    list(lastId, MessageName.of(message));
    return lastId;
  }

  private void list(long id, MessageName message) {
    table.add(id, message);
    unseenCount.addAndGet(id > lastSeenId ? 1 : 0);
  }

  private void unlist(Row row) {
    table.remove(row.id());
    unseenCount.addAndGet(row.id() > lastSeenId ? -1 : 0);
    noteProgress();
  }

  /**
   * A message's {@code ackTimeout} must not run while it waits behind others in a working client's
   * prefetch. With a backlog, every message would otherwise be acknowledged too late.
   */
  private void noteProgress() {
    if (unseenCount.get() > 0) {
      held.restartTimeouts();
    }
  }

  private void restore(Row row, @Nullable Receipt receipt) {
    list(row.id(), row.message());
    MessageQueue queue = router.destinations().registry().find(row.message().queueId());
    if (receipt != null) {
      held.receiveRemotely(List.of(receipt), sessionId);
    } else if (queue != null && !queue.settings().ackTimeout().isZero()) {
      held.receiveTooLate(queue, row.message().key());
    }
  }

  public synchronized boolean isCurrent(long id) {
    return id >= firstId && id <= lastId;
  }

  public synchronized long count(Ids ids) {
    return table.count(ids);
  }

  public long unseenCount() {
    return unseenCount.get();
  }

  public synchronized void markSeen(long id) {
    long last = Math.min(id, lastId);
    if (last > lastSeenId) {
      noteProgress();
      unseenCount.addAndGet(-table.count(new Ids(lastSeenId + 1, last)));
      lastSeenId = last;
    }
  }

  /** For a consumer that is about to close, whose table may have been lost. */
  public synchronized void markOldestSeen() {
    try {
      Row oldest = table.first(0, lastId);
      markSeen(oldest == null ? 0 : oldest.id());
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Assignments.class).debug("No message counts as seen", e);
    }
  }

  // Settling

  public synchronized void accept(Ids ids) {
    String late =
        settle(
            ids,
            some -> {
              accepted.addAll(some);
              if (accepted.size() >= MESSAGES_PER_STEP) {
                removeAccepted();
              }
            });
    if (late != null) {
      throw BrokerErrors.illegalState(late + " It is too late to acknowledge it.");
    }
  }

  /** Returns the last removal, which covers all earlier ones. */
  public synchronized Completion flushAccepted() {
    removeAccepted();
    startAfreshIfEmpty();
    return lastRemoval;
  }

  private void removeAccepted() {
    if (!accepted.isEmpty()) {
      List<Receipt> some = accepted;
      accepted = new ArrayList<>(0);
      Completion removal = router.acknowledger().acknowledge(some);
      lastRemoval = removal.equals(Completion.DONE) ? lastRemoval : removal;
    }
  }

  /** Lets go of what the messages took on disk, which would otherwise last until the close. */
  private void startAfreshIfEmpty() {
    if (table.isEmpty() && !held.isEmpty()) {
      held.rollback();
    }
  }

  public void lend(Ids ids, UnitOfWork transaction) {
    synchronized (transaction) {
      synchronized (this) {
        Loan loan = transaction.loanFrom(this, Loan::new);
        for (Row row = first(ids); row != null; row = first(ids)) {
          Receipt receipt = held.stopHolding(row.message());
          unlist(row);
          loan.rows.add(row.id(), row.message());
          if (receipt != null) {
            transaction.receiveRemotely(List.of(receipt), sessionId);
          } else {
            held.passOnTimeout(row.message(), transaction);
          }
        }
        startAfreshIfEmpty();
      }
    }
  }

  public synchronized void release(Ids ids, Seen seen) {
    release(ids, seen, message -> {});
  }

  /** Puts messages back, and first does something with each. */
  public synchronized void release(Ids ids, Seen seen, Consumer<Receipt> first) {
    settle(
        ids,
        some -> {
          some.forEach(first);
          newRelease(seen, ClientRedelivery.NONE).add(some).start();
        });
  }

  public synchronized void releaseAfter(Ids ids, Duration delay) {
    settle(ids, some -> newRelease(Seen.YES, delayedBy(delay, null)).add(some).start());
  }

  /** The queue expires them as it does any other, which must wait if the client's clock is fast. */
  public synchronized void expire(Ids ids) {
    settle(ids, some -> some.forEach(this::expire));
  }

  private void expire(Receipt message) {
    long expiration =
        message instanceof MessagePointer pointer
            ? pointer.expiration()
            : ((InFlightMessage) message).entry().message().expiration();
    long millisLeft = expiration == 0 ? REFUSED_DELAY.toMillis() : expiration - storage.now();
    MessageRelease release =
        millisLeft <= 0
            ? newRelease(Seen.NO, ClientRedelivery.NONE)
            : newRelease(Seen.YES, delayedBy(Duration.ofMillis(millisLeft), null));
    release.add(List.of(message)).start();
  }

  /** One that cannot move, such as a dead letter, goes back with a delay. */
  public synchronized void reject(Ids ids, String cause) {
    ClientRedelivery policy = delayedBy(REFUSED_DELAY, 1);
    settle(ids, some -> newRelease(Seen.YES, policy).because(cause).add(some).start());
  }

  public synchronized void passOver(Ids ids, String cause) {
    settle(ids, some -> router.acknowledger().passOver(some, cause));
  }

  private static ClientRedelivery delayedBy(Duration delay, @Nullable Integer maxDeliveries) {
    return new ClientRedelivery(maxDeliveries, delay, 1.0, delay);
  }

  private MessageRelease newRelease(Seen seen, ClientRedelivery policy) {
    return router.acknowledger().newRelease(seen, policy);
  }

  /**
   * Stops holding messages, and hands them on a bounded number at a time. Returns why one had gone
   * back to its queue already; null if none had.
   */
  private @Nullable String settle(Ids ids, Consumer<List<Receipt>> action) {
    String late = null;
    for (Row row = first(ids); row != null; ) {
      List<Receipt> some = new ArrayList<>(1);
      try {
        while (row != null && some.size() < MESSAGES_PER_STEP) {
          Receipt receipt = held.stopHolding(row.message());
          unlist(row);
          if (receipt != null) {
            some.add(receipt);
          } else {
            String cause = held.whyReturned(row.message());
            late = cause != null ? cause : late;
          }
          row = row.id() == ids.last() ? null : first(ids);
        }
      } finally {
        action.accept(some);
      }
    }
    return late;
  }

  private @Nullable Row first(Ids ids) {
    return table.first(ids.first(), ids.last());
  }

  /** Gives everything back: what was seen as it is told, and more, up to an id, as maybe seen. */
  public synchronized void close(Seen seen, long lastMaybeSeenId) {
    closed = true;
    try {
      flushAccepted().awaitWritten();
      release(new Ids(0, lastSeenId), seen);
      release(new Ids(0, lastMaybeSeenId), Seen.MAYBE);
      release(Ids.ALL, Seen.NO);
    } finally {
      table.clear();
      unseenCount.set(0);
      held.rollback();
    }
  }
}
