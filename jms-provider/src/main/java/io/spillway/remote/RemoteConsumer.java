package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.Uninterruptibly;
import io.spillway.wire.Frame;
import io.spillway.wire.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A consumer on a remote broker. It fetches one message at a time, and more at once the longer it
 * keeps up; while it is prompt as well, its fetch stands open for what arrives. What it has fetched
 * is only on loan: if that lies unused for a moment, or the broker asks, it all goes back. So
 * nothing is stranded here, and nothing overtakes for long.
 *
 * <p>Guarded by its session's monitor.
 */
final class RemoteConsumer implements ConsumerLink {
  private static final long LOAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A broker that says nothing for this long is taken to have nothing. */
  private static final long ASK_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** A batch is at most this fraction of the messages that were used in a row. */
  private static final int STREAK_PER_LOAN = 16;

  /** After so many messages in a row, a consumer fetches more than one at a time. */
  private static final int FAST_STREAK = 2 * STREAK_PER_LOAN;

  /** A consumer that is back this soon after a message came need not ask for each of the next. */
  private static final long PROMPT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Its life is measured from its arrival, since the two clocks need not agree. */
  private record Loan(Delivery delivery, long arrivedNanos, long lifeMillis) {
    boolean hasExpired() {
      return lifeMillis != Long.MAX_VALUE
          && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - arrivedNanos) >= lifeMillis;
    }
  }

  final RemoteSession session;
  private final ClientTransport line;
  private final int id;
  private final Runnable onReady;
  private final Deque<Loan> loans = new ArrayDeque<>(1);

  /** Counts returns, so that what was on its way at the time of one is known to be void. */
  private int epoch;

  private PrefetchConsumer.@Nullable Want fetching;
  private boolean moreIsWaiting;
  private int lastBatch;
  private long streak;
  private long lastArrivalNanos;
  private boolean asking;
  private boolean watched;

  /** Why the last fetch failed, until the application has been told. */
  private @Nullable BrokerException failure;

  RemoteConsumer(RemoteSession session, int id, Runnable onReady) {
    this.session = session;
    this.line = session.line;
    this.id = id;
    this.onReady = onReady;
  }

  /** It always stands by, since a message can only come later. */
  @Override
  public @Nullable Delivery poll(boolean standBy) {
    Delivery delivery;
    synchronized (session) {
      line.checkOpen();
      delivery = next();
      PrefetchConsumer.Want want = delivery == null ? wantWhileWaiting() : wantAhead();
      if (want != null) {
        fetch(want);
      } else if (delivery == null || mayReportLater(delivery)) {
        return delivery;
      }
    }
    line.outbox.flush();
    return delivery;
  }

  /**
   * Tells whether the application may have a message before the broker has been told so. If it then
   * dies of it, the message uses up no attempt. But it comes back flagged, so that happens only
   * once, and a stream of non-persistent messages is spared a write for each.
   */
  private boolean mayReportLater(Delivery delivery) {
    return streak > FAST_STREAK && !delivery.redelivered() && !delivery.message().persistent();
  }

  /** Returns what to fetch now that the application waits; null if it is being fetched. */
  private PrefetchConsumer.@Nullable Want wantWhileWaiting() {
    boolean prompt = batchSize() > 1 && System.nanoTime() - lastArrivalNanos < PROMPT_NANOS;
    if (fetching == PrefetchConsumer.Want.STANDING && !prompt) {
      giveBack(); // Or messages would go on coming while it is busy and others are idle.
    }
    if (fetching != null) {
      return null;
    }
    return prompt ? PrefetchConsumer.Want.STANDING : PrefetchConsumer.Want.WAITING;
  }

  private PrefetchConsumer.@Nullable Want wantAhead() {
    boolean runningLow = moreIsWaiting && batchSize() > 1 && loans.size() <= lastBatch / 2;
    return runningLow && fetching == null ? PrefetchConsumer.Want.AHEAD : null;
  }

  @Override
  public @Nullable Delivery ask() {
    Delivery delivery = fetchNow();
    if (delivery != null) {
      line.outbox.flush(); // The broker must know that it was handed over.
    }
    return delivery;
  }

  private @Nullable Delivery fetchNow() {
    while (true) {
      synchronized (session) {
        line.checkOpen();
        Delivery delivery = next();
        if (delivery != null) {
          return delivery;
        }
      }
      session.link.streamed.catchUp();
      int asked;
      boolean fresh;
      synchronized (session) {
        // An earlier call may have given up on a message that is still on its way. Were that given
        // back each time, one that takes long to arrive would never do so.
        fresh = fetching != PrefetchConsumer.Want.NOW;
        if (fresh) {
          giveBack();
          fetch(PrefetchConsumer.Want.NOW);
        }
        asked = epoch;
        asking = true;
      }
      line.outbox.flush();
      synchronized (session) {
        boolean answered =
            Uninterruptibly.await(
                session, () -> fetching == null || !loans.isEmpty() || line.hasEnded(), ASK_NANOS);
        asking = false;
        line.checkOpen();
        Delivery delivery = next();
        watchLoans();
        if (delivery != null || !answered || (fresh && epoch == asked)) {
          return delivery;
        }
      }
    }
  }

  private @Nullable Delivery next() {
    Loan loan = loans.peek();
    if (loan != null && loan.hasExpired()) {
      giveBack(); // The broker drops it, and lends the others again.
      return null;
    }
    if (loan == null) {
      throwFailure();
      return null;
    }
    loans.remove();
    PrefetchMemory.SHARED.release(loan.delivery().message().size());
    streak++;
    lastArrivalNanos = loan.arrivedNanos();
    session.noteWork();
    line.outbox.reportSeen(session.number, id, loan.delivery());
    return loan.delivery();
  }

  private void throwFailure() {
    BrokerException cause = failure;
    failure = null;
    if (cause != null) {
      throw new BrokerException(cause.reason(), String.valueOf(cause.getMessage()));
    }
  }

  private int batchSize() {
    return (int) Math.max(1, Math.min(session.link.prefetch * 2L / 3, streak / STREAK_PER_LOAN));
  }

  private void fetch(PrefetchConsumer.Want want) {
    fetching = want;
    lastBatch = 0;
    line.outbox.add(session.frame(Op.FETCH).putInt(id).putChoice(want).putInt(batchSize()));
  }

  private void giveBack() {
    if (fetching != null || !loans.isEmpty()) {
      epoch++;
      fetching = null;
      moreIsWaiting = false;
      dropLoans();
      line.post(session.frame(Op.RETURN).putInt(id));
      session.notifyAll();
    }
  }

  void dropLoans() {
    for (Loan loan = loans.poll(); loan != null; loan = loans.poll()) {
      PrefetchMemory.SHARED.release(loan.delivery().message().size());
    }
  }

  /** Has the loans at hand used or given back, without waiting for the rest of their batch. */
  void offerLoans() {
    if (!loans.isEmpty()) {
      watchLoans();
      session.notifyAll();
      onReady.run();
    }
  }

  /** Gives everything back, and has whoever is waiting fetch again. */
  void startOver() {
    giveBack();
    onReady.run();
  }

  /** Gives back what has been fetched in vain, if anything has, and goes back to one at a time. */
  void returnUnused() {
    if (!loans.isEmpty()
        || fetching == PrefetchConsumer.Want.AHEAD
        || fetching == PrefetchConsumer.Want.STANDING) {
      streak = 0;
      startOver();
    }
  }

  @Override
  public void withdraw() {
    synchronized (session) {
      boolean waits =
          fetching == PrefetchConsumer.Want.WAITING || fetching == PrefetchConsumer.Want.STANDING;
      if (waits && lastBatch == 0) {
        giveBack();
      }
    }
  }

  void onFrame(Frame frame) {
    synchronized (session) {
      if (frame.op() == Op.RECALL) {
        if (!asking) {
          returnUnused();
        }
      } else if (frame.readInt() != epoch) {
        return;
      } else if (frame.op() == Op.MESSAGE) {
        long lifeMillis = frame.readLong();
        loans.add(new Loan(frame.readDelivery(), System.nanoTime(), lifeMillis));
        PrefetchMemory.SHARED.charge(frame.payload().length);
        lastBatch++;
        if (fetching == PrefetchConsumer.Want.STANDING && loans.size() == 1) {
          watchLoans();
          onReady.run();
        }
      } else {
        fetching = null;
        failure = frame.op() == Op.FETCH_FAILED ? frame.readFailure() : null;
        moreIsWaiting = failure == null && frame.readFlag();
        watchLoans();
        session.notifyAll();
        onReady.run();
      }
    }
  }

  private void watchLoans() {
    if (!watched && !loans.isEmpty()) {
      watched = true;
      NetworkThreads.after(LOAN_NANOS - ageOfOldestNanos(), this::checkLoans);
    }
  }

  private void checkLoans() {
    synchronized (session) {
      watched = false;
      if (!loans.isEmpty() && !asking && ageOfOldestNanos() >= LOAN_NANOS) {
        returnUnused();
      } else if (!asking) {
        watchLoans();
      }
    }
  }

  private long ageOfOldestNanos() {
    return System.nanoTime() - loans.element().arrivedNanos();
  }

  @Override
  public void close() {
    synchronized (session) {
      dropLoans();
      epoch++;
      session.forget(id);
    }
    line.call(session.frame(Op.CLOSE_CONSUMER).putInt(id));
  }
}
