package io.spillway.server.net;

import io.spillway.wire.Protocol;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much one connection holds of the budgets for what goes out to clients. Safe for several
 * threads.
 */
final class LoanAccount {
  /** So little that waits for the socket is not worth a task on the I/O thread. */
  private static final int SLACK_BYTES = 8 << 10;

  final Share small;
  final Share large;
  final Share admin;

  private final ConnectionHandler handler;
  private final AtomicLong settlements = new AtomicLong();

  /** The connection's part of one budget. */
  final class Share {
    final ByteBudget budget;
    private final AtomicLong held = new AtomicLong();

    private Share(ByteBudget budget) {
      this.budget = budget;
    }

    boolean tryAcquire(long bytes) {
      boolean granted = budget.tryAcquire(bytes);
      if (granted) {
        acquired(bytes);
      }
      return granted;
    }

    /** Waits for room, on a worker. */
    void acquire(long bytes) {
      handler.resources.acquire(budget, bytes);
      acquired(bytes);
    }

    /** Notes bytes that the budget has granted. */
    void acquired(long bytes) {
      held.addAndGet(bytes);
    }

    /** Gives bytes back, or with a negative number takes more. */
    void release(long bytes) {
      if (bytes != 0) {
        held.addAndGet(-bytes);
        budget.release(bytes);
      }
    }

    /** Gives back the room of payloads, once they are no longer waiting for the socket either. */
    void releaseOnceWritten(long bytes) {
      if (bytes == 0 || handler.hasHungUp() || handler.out.unwrittenBytes() <= SLACK_BYTES) {
        release(bytes);
      } else {
        handler.out.whenWritten(
            () -> {
              settled();
              release(bytes);
            });
      }
    }

    private boolean isInTheWay() {
      return held.get() > 0 && budget.isContended();
    }
  }

  LoanAccount(ConnectionHandler handler) {
    this.handler = handler;
    this.small = new Share(handler.resources.smallLoans);
    this.large = new Share(handler.resources.largeLoans);
    this.admin = new Share(handler.resources.adminAnswers);
  }

  Share shareFor(long bytes) {
    return bytes > Protocol.SMALL_PAYLOAD_BYTES ? large : small;
  }

  /** Notes that the client has made use of a loan. */
  void settled() {
    settlements.incrementAndGet();
  }

  long settlements() {
    return settlements.get();
  }

  boolean isInTheWay() {
    return small.isInTheWay() || large.isInTheWay() || admin.isInTheWay();
  }
}
