package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.Lender;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One remote consumer. It answers each fetch with one batch of loans, which are charged to the
 * budget until the client has used them or given them back. Owned by its session's lane.
 */
final class ServedConsumer {
  /** After a lull this long, a standing fetch no longer shows that its application is there. */
  private static final long STANDING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final Logger LOG = LoggerFactory.getLogger(ServedConsumer.class);

  /** A fetch that has yet to be answered. Two are never the same, even if they ask the same. */
  private static final class Fetch {
    final Lender.Want want;
    final int count;
    int lent;
    long lastLoanNanos;
    boolean recalled;
    boolean inLine;

    Fetch(Lender.Want want, int count) {
      this.want = want;
      this.count = count;
    }

    /** Returns why the next message is wanted: the application waits for the first one at most. */
    Lender.Want next() {
      if (want == Lender.Want.STANDING) {
        return lent == 0 ? Lender.Want.WAITING : want;
      }
      return lent == 0 ? want : Lender.Want.AHEAD;
    }

    boolean hasGoneStale() {
      return lent > 0 && System.nanoTime() - lastLoanNanos > STANDING_NANOS;
    }
  }

  private final ServedSession session;
  private final LoanAccount account;
  private final Outbound out;
  private final int id;
  private final Lender lender;
  private @Nullable Fetch fetch;
  private int epoch;
  private ByteBudget budget;
  private long chargedBytes;

  ServedConsumer(ServedSession session, int id, ConsumerSpec spec) {
    this.session = session;
    this.account = session.connection.loans;
    this.out = session.peer.out;
    this.id = id;
    this.budget = account.budgetFor(0);
    Lane lane = session.lane;
    this.lender =
        session
            .host()
            .openLender(spec, () -> lane.execute(this::serve), () -> lane.execute(this::recall));
  }

  void handle(Frame frame) {
    try {
      switch (frame.op()) {
        case FETCH -> {
          fetch = new Fetch(frame.readChoice(Lender.Want.class), frame.readInt());
          serve();
        }
        case SEEN -> settle(frame.readInt(), frame.readInt());
        default -> {
          fetch = null;
          epoch++;
          lender.takeBack();
        }
      }
    } catch (BrokerException e) {
      // The message is back in its queue, and the transaction that refused it can only roll back.
      LOG.debug("A delivery could not be held", e);
    }
    chargeForLoans();
  }

  private void settle(int seen, int acknowledged) {
    if (acknowledged < 0 || acknowledged > seen) {
      throw new ProtocolViolationException(
          "it acknowledged " + acknowledged + " of " + seen + " loans");
    }
    account.settled();
    try {
      lender.consume(acknowledged);
    } finally {
      lender.confirm(seen - acknowledged);
    }
  }

  /**
   * Ends a fetch for which the application is not waiting, so that others are woken in its place.
   */
  void stopStanding() {
    if (fetch != null && fetch.next() == Lender.Want.STANDING) {
      lender.withdraw();
      endBatch(false);
    }
  }

  private void recall() {
    if (session.isFinished()) {
      return;
    }
    stopStanding();
    if (lender.lentBytes() > 0) {
      out.send(frame(Op.RECALL));
    }
  }

  /** Answers the fetch once there is room for a message of the usual size. */
  private void serve() {
    Fetch asked = fetch;
    if (asked == null || asked.inLine || session.isFinished()) {
      return;
    }
    long typical = lender.typicalBytes();
    boolean ahead = asked.want == Lender.Want.AHEAD || asked.lent > 0;
    if (asked.hasGoneStale() || (ahead && typical > Protocol.LOAN_BYTES / 4)) {
      lender.withdraw(); // It may have been woken in place of another.
      endBatch(false);
      return;
    }
    budget = chargedBytes == 0 ? account.budgetFor(typical) : budget;
    ByteBudget from = budget;
    asked.inLine =
        !from.acquire(typical, () -> session.lane.execute(() -> granted(asked, from, typical)));
    if (asked.inLine) {
      lender.withdraw();
    } else {
      granted(asked, from, typical);
    }
  }

  private void granted(Fetch asked, ByteBudget from, long bytes) {
    asked.inLine = false;
    if (!asked.equals(fetch) || session.isFinished()) {
      from.release(bytes);
      return;
    }
    account.acquired(from, bytes);
    chargedBytes += bytes;
    try {
      lend(asked, bytes);
    } finally {
      chargeForLoans();
    }
    chargeAsLargeIfItIs();
  }

  /**
   * Keeps one large message among small ones from using up their budget. If there is no room for it
   * among the large ones either, it stays, since stopping deliveries is what bounds the memory.
   */
  private void chargeAsLargeIfItIs() {
    if (chargedBytes > 2L * Protocol.LOAN_BYTES) {
      ByteBudget large = account.budgetFor(chargedBytes);
      if (!large.equals(budget) && large.tryAcquire(chargedBytes)) {
        account.acquired(large, chargedBytes);
        account.release(budget, chargedBytes);
        budget = large;
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The lane's guard deals with failures.
  private void lend(Fetch asked, long typical) {
    long mostBytes = Math.min(Protocol.LOAN_BYTES, chargedBytes + budget.room()) - typical;
    long nowMillis = session.peer.commons.broker.nowMillis();
    int lentBefore = asked.lent;
    Delivery delivery = lender.lend(asked.next());
    while (delivery != null) {
      long expiration = delivery.message().expiration();
      out.add(
          frame(Op.LOAN)
              .putInt(epoch)
              .putLong(expiration == 0 ? Long.MAX_VALUE : expiration - nowMillis)
              .putDelivery(delivery));
      if (++asked.lent >= asked.count || lender.lentBytes() > mostBytes) {
        endBatch(true);
        return;
      }
      delivery = lender.lend(asked.next());
    }
    asked.lastLoanNanos = asked.lent > lentBefore ? System.nanoTime() : asked.lastLoanNanos;
    if (asked.next() == Lender.Want.NOW && !asked.recalled) {
      asked.recalled = true;
      lender.recallOthers().thenRun(() -> session.lane.execute(this::serve));
    } else if (asked.next() == Lender.Want.WAITING || lender.standsBy()) {
      out.flush();
    } else {
      endBatch(false);
    }
  }

  private void endBatch(boolean more) {
    fetch = null;
    out.send(frame(Op.FETCHED).putInt(epoch).putFlag(more));
  }

  private FrameWriter frame(Op op) {
    return new FrameWriter(op, session.number).putInt(id);
  }

  private void chargeForLoans() {
    long lent = lender.lentBytes();
    account.release(budget, chargedBytes - lent);
    chargedBytes = lent;
  }

  void close() {
    try {
      lender.close();
    } finally {
      releaseAll();
    }
  }

  /** Gives back what it holds of the listener's, once its lender has been closed. */
  void releaseAll() {
    fetch = null;
    account.release(budget, chargedBytes);
    chargedBytes = 0;
    session.peer.commons.leavePlace();
  }
}
