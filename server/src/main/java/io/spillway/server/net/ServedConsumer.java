package io.spillway.server.net;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One remote consumer. It answers each fetch with one batch of loans, which are charged to the
 * budget until the client has used them or given them back. Owned by its session's lane.
 */
final class ServedConsumer {
  /** After a lull this long, a standing fetch no longer shows that its application is there. */
  private static final long STANDING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A fetch that has yet to be answered. Two are never the same, even if they ask the same. */
  private static final class Fetch {
    final PrefetchConsumer.Want want;
    final int count;
    int lent;
    long lastLoanNanos;
    boolean recalled;

    /** Set while it waits for room, and takes it out of that line. */
    @Nullable Runnable leaveLine;

    Fetch(PrefetchConsumer.Want want, int count) {
      this.want = want;
      this.count = count;
    }

    /** Returns why the next message is wanted: the application waits for the first one at most. */
    PrefetchConsumer.Want next() {
      if (want == PrefetchConsumer.Want.STANDING) {
        return lent == 0 ? PrefetchConsumer.Want.WAITING : want;
      }
      return lent == 0 ? want : PrefetchConsumer.Want.AHEAD;
    }

    boolean isAhead() {
      return want == PrefetchConsumer.Want.AHEAD || lent > 0;
    }

    boolean hasGoneStale() {
      return lent > 0 && System.nanoTime() - lastLoanNanos > STANDING_NANOS;
    }
  }

  private final ServedSession session;
  private final LoanAccount account;
  private final Outbound out;
  private final int id;
  private final PrefetchConsumer prefetcher;
  private final LoanCharges charges;
  private final LongPredicate admit = this::admit;
  private final long stateBytes;
  private @Nullable Fetch fetch;
  private int epoch;

  /** The size of the message that the last lend found no room for; 0 if none. */
  private long refusedBytes;

  ServedConsumer(ServedSession session, int id, ConsumerSpec spec) {
    this.session = session;
    this.account = session.connection.loans;
    this.charges = new LoanCharges(account);
    this.out = session.handler.out;
    this.id = id;
    this.stateBytes = StateAccount.CONSUMER_BYTES + StateAccount.costOf(spec.selector());
    SessionExecutor executor = session.executor;
    this.prefetcher =
        session.connection.state.open(
            stateBytes,
            () ->
                session
                    .host()
                    .openPrefetchConsumer(
                        spec,
                        () -> executor.execute(this::serve),
                        () -> executor.execute(this::recall)));
  }

  void handle(Frame frame) {
    try {
      switch (frame.op()) {
        case FETCH -> {
          forgetFetch();
          fetch = new Fetch(frame.readChoice(PrefetchConsumer.Want.class), frame.readInt());
          session.acknowledgements.write();
          serve();
        }
        case DELIVERED -> settle(frame.readInt(), frame.readInt());
        default -> takeBack();
      }
    } catch (BrokerException e) {
      // The message is back in its queue, and a transaction that refused it can only roll back.
      session.acknowledgements.failed(e);
    }
  }

  private void settle(int seen, int acknowledged) {
    if (acknowledged < 0 || acknowledged > seen) {
      throw new ProtocolViolationException(
          "it acknowledged " + acknowledged + " of " + seen + " loans");
    }
    account.settled();
    try {
      try {
        session.acknowledgements.add(prefetcher.consume(acknowledged));
      } finally {
        prefetcher.confirm(seen - acknowledged);
      }
    } finally {
      charges.settle(seen);
    }
  }

  private void takeBack() {
    forgetFetch();
    epoch++;
    try {
      prefetcher.takeBack();
    } finally {
      charges.settleAll();
    }
  }

  /** Stops waiting for messages or for room, so that other consumers get them. */
  void stop() {
    forgetFetch();
    prefetcher.withdraw();
  }

  private void forgetFetch() {
    if (fetch != null && fetch.leaveLine != null) {
      fetch.leaveLine.run();
    }
    fetch = null;
  }

  /**
   * Ends a fetch for which the application is not waiting, so that others are woken in its place.
   */
  void stopStanding() {
    if (fetch != null && fetch.next() == PrefetchConsumer.Want.STANDING) {
      prefetcher.withdraw();
      endBatch(false);
    }
  }

  private void recall() {
    if (session.isFinished()) {
      return;
    }
    stopStanding();
    if (prefetcher.lentBytes() > 0) {
      out.send(frame(Op.RECALL));
    }
  }

  private void serve() {
    Fetch asked = fetch;
    if (asked == null || asked.leaveLine != null || session.isFinished()) {
      return;
    }
    if (asked.hasGoneStale()) {
      prefetcher.withdraw(); // It may have been woken in place of another.
      endBatch(false);
      return;
    }
    boolean full;
    try {
      full = lendBatch(asked);
    } catch (BrokerException e) {
      fail(asked, e);
      return;
    } finally {
      charges.releaseReserved();
    }
    if (full) {
      endBatch(true);
    } else if (refusedBytes == 0) {
      foundNoMore(asked);
    } else if (asked.isAhead()) {
      endBatch(false);
    } else {
      awaitRoom(asked, LoanCharges.costOf(refusedBytes));
    }
  }

  /** Lends what there is, and tells whether that was as much as one batch may have. */
  private boolean lendBatch(Fetch asked) {

    int lentBefore = asked.lent;
    refusedBytes = 0;
    for (Delivery delivery = prefetcher.lend(asked.next(), admit);
        delivery != null;
        delivery = prefetcher.lend(asked.next(), admit)) {
      charges.lent(delivery.message().size());
      long expiration = delivery.message().expiration();
      out.add(
          frame(Op.MESSAGE)
              .putInt(epoch)
              .putLong(
                  expiration == 0
                      ? Long.MAX_VALUE
                      : expiration - session.handler.resources.broker.nowMillis())
              .putDelivery(delivery));
      if (++asked.lent >= asked.count || prefetcher.lentBytes() >= Protocol.PREFETCH_BYTES) {
        return true;
      }
    }
    asked.lastLoanNanos = asked.lent > lentBefore ? System.nanoTime() : asked.lastLoanNanos;
    return false;
  }

  /** Runs under the queue's lock, before it reads a message. A large one is never lent ahead. */
  private boolean admit(long messageBytes) {
    boolean tooLarge =
        messageBytes > Protocol.PREFETCH_BYTES / 4 && requireNonNull(fetch).isAhead();
    boolean admitted = !tooLarge && charges.tryReserve(messageBytes);
    refusedBytes = admitted ? 0 : messageBytes;
    return admitted;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The lane's guard deals with failures.
  private void foundNoMore(Fetch asked) {
    if (asked.next() == PrefetchConsumer.Want.NOW && !asked.recalled) {
      asked.recalled = true;
      prefetcher.recallOthers().thenRun(() -> session.executor.execute(this::serve));
    } else if (asked.next() == PrefetchConsumer.Want.WAITING || prefetcher.standsBy()) {
      out.flush();
    } else {
      endBatch(false);
    }
  }

  private void awaitRoom(Fetch asked, long cost) {
    ByteBudget budget = account.shareFor(cost).budget;
    Runnable onRoom = () -> session.executor.execute(() -> granted(asked, cost));
    asked.leaveLine = () -> budget.cancel(cost, onRoom);
    if (budget.acquire(cost, onRoom)) {
      onRoom.run();
    }
  }

  private void granted(Fetch asked, long cost) {
    LoanAccount.Share share = account.shareFor(cost);
    share.acquired(cost);
    asked.leaveLine = null;
    if (asked.equals(fetch) && !session.isFinished()) {
      charges.reserved(cost);
      serve();
    } else {
      share.release(cost);
    }
  }

  /** Only an application that is waiting is told. Otherwise its next fetch meets the same fault. */
  private void fail(Fetch asked, BrokerException failure) {
    prefetcher.withdraw();
    if (asked.isAhead()) {
      endBatch(false);
      return;
    }
    session.handler.warn("A message could not be delivered to", failure);
    fetch = null;
    out.send(frame(Op.FETCH_FAILED).putInt(epoch).putFailure(failure));
  }

  private void endBatch(boolean more) {
    fetch = null;
    out.send(frame(Op.FETCHED).putInt(epoch).putFlag(more));
  }

  private FrameWriter frame(Op op) {
    return new FrameWriter(op, session.number).putInt(id);
  }

  void close() {
    try {
      prefetcher.close();
    } finally {
      releaseAll();
    }
  }

  /** Gives back what it holds of the listener's, once its lender has been closed. */
  void releaseAll() {
    forgetFetch();
    charges.settleAll();
    session.connection.state.release(stateBytes);
    session.handler.resources.leavePlace();
  }
}
