package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.Uninterruptibly;
import io.spillway.wire.Frame;
import io.spillway.wire.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A consumer on a remote broker. It starts by fetching one message at a time, and prefetches larger
 * batches the longer the application keeps up. For a very fast application the fetch stays open,
 * and the broker pushes messages as they arrive. Prefetched messages return to the broker if they
 * stay unused for 100 ms or the broker recalls them, so a slow consumer strands nothing.
 *
 * <p>Guarded by its session's monitor.
 */
final class RemoteConsumer implements ConsumerLink {
  private static final long MAX_UNUSED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** If the broker does not answer a fetch within this time, the queue is reported as empty. */
  private static final long ASK_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** The batch size grows by one for this many messages that are consumed in a row. */
  private static final int STREAK_PER_MESSAGE = 16;

  /** After so many messages in a row, a consumer fetches more than one at a time. */
  private static final int FAST_STREAK = 2 * STREAK_PER_MESSAGE;

  /** If the application asks again this soon after a message arrived, the fetch stays open. */
  private static final long PROMPT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Time to live counts from arrival, since the client's and broker's clocks may differ. */
  private record Prefetched(Delivery delivery, long arrivedNanos, long lifeMillis) {
    boolean hasExpired() {
      return lifeMillis != Long.MAX_VALUE
          && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - arrivedNanos) >= lifeMillis;
    }
  }

  private final RemoteLink link;
  private final RemoteSession session;
  private final ClientTransport transport;
  private final int id;
  private final Runnable onReady;
  private final Deque<Prefetched> prefetched = new ArrayDeque<>(1);

  /** Counts returns. A message that arrives with an older epoch has already been returned. */
  private int epoch;

  private @Nullable Want fetching;
  private boolean moreIsWaiting;
  private int lastBatch;
  private long streak;
  private long lastArrivalNanos;
  private boolean asking;
  private boolean returnScheduled;

  /** Why the last fetch failed, until the application has been told. */
  private @Nullable BrokerException failure;

  RemoteConsumer(RemoteLink link, RemoteSession session, int id, Runnable onReady) {
    this.link = link;
    this.session = session;
    this.transport = link.transport();
    this.id = id;
    this.onReady = onReady;
  }

  RemoteSession session() {
    return session;
  }

  /** Always asks for a wake-up, since a fetch is answered only later. */
  @Override
  public @Nullable Delivery poll(boolean wantsWakeUp) {
    Delivery delivery;
    synchronized (session) {
      transport.checkOpen();
      delivery = next();
      Want want = delivery == null ? wantWhileWaiting() : wantAhead();
      if (want != null) {
        fetch(want);
      } else if (delivery == null || mayReportLater(delivery)) {
        return delivery;
      }
    }
    transport.outbound().flush();
    return delivery;
  }

  /**
   * Tells whether the application may get a message before the broker is told so, which saves a
   * socket write for each non-persistent message. If the message then crashes the application, no
   * delivery attempt is counted. It comes back marked as redelivered, so that happens only once.
   */
  private boolean mayReportLater(Delivery delivery) {
    return streak > FAST_STREAK && !delivery.redelivered() && !delivery.message().persistent();
  }

  /** Returns the fetch to send for a waiting application, or null if one is under way. */
  private @Nullable Want wantWhileWaiting() {
    boolean prompt = batchSize() > 1 && System.nanoTime() - lastArrivalNanos < PROMPT_NANOS;
    if (fetching == Want.PUSH && !prompt) {
      returnAll(); // Otherwise messages would keep coming here while other consumers are idle.
    }
    if (fetching != null) {
      return null;
    }
    return prompt ? Want.PUSH : Want.WAITING;
  }

  private @Nullable Want wantAhead() {
    boolean runningLow = moreIsWaiting && batchSize() > 1 && prefetched.size() <= lastBatch / 2;
    return runningLow && fetching == null ? Want.AHEAD : null;
  }

  @Override
  public @Nullable Delivery ask() {
    Delivery delivery = fetchNow();
    if (delivery != null) {
      transport.outbound().flush(); // The broker must learn that the message was delivered.
    }
    return delivery;
  }

  private @Nullable Delivery fetchNow() {
    while (true) {
      synchronized (session) {
        transport.checkOpen();
        Delivery delivery = next();
        if (delivery != null) {
          return delivery;
        }
      }
      link.awaitStreamedSends();
      int asked;
      boolean fresh;
      synchronized (session) {
        // An earlier call may have timed out on a message that is still in transit. If each call
        // returned that message, a slow one would never arrive.
        fresh = fetching != Want.NOW;
        if (fresh) {
          returnAll();
          fetch(Want.NOW);
        }
        asked = epoch;
        asking = true;
      }
      transport.outbound().flush();
      synchronized (session) {
        boolean answered =
            Uninterruptibly.await(
                session,
                () -> fetching == null || !prefetched.isEmpty() || transport.hasEnded(),
                ASK_NANOS);
        asking = false;
        transport.checkOpen();
        Delivery delivery = next();
        scheduleReturn();
        if (delivery != null || !answered || (fresh && epoch == asked)) {
          return delivery;
        }
      }
    }
  }

  private @Nullable Delivery next() {
    Prefetched message = prefetched.peek();
    if (message != null && message.hasExpired()) {
      returnAll(); // The broker expires this message, and sends the others again.
      return null;
    }
    if (message == null) {
      throwFailure();
      return null;
    }
    prefetched.remove();
    PrefetchMemory.SHARED.release(message.delivery().message().size());
    streak++;
    lastArrivalNanos = message.arrivedNanos();
    session.onDelivered(id, message.delivery());
    return message.delivery();
  }

  private void throwFailure() {
    BrokerException cause = failure;
    failure = null;
    if (cause != null) {
      throw new BrokerException(cause.reason(), String.valueOf(cause.getMessage()));
    }
  }

  private int batchSize() {
    return (int) Math.max(1, Math.min(link.prefetch() * 2L / 3, streak / STREAK_PER_MESSAGE));
  }

  private void fetch(Want want) {
    fetching = want;
    lastBatch = 0;
    transport
        .outbound()
        .add(session.frame(Op.FETCH).putInt(id).putChoice(want).putInt(batchSize()));
  }

  private void returnAll() {
    if (fetching != null || !prefetched.isEmpty()) {
      epoch++;
      fetching = null;
      moreIsWaiting = false;
      dropPrefetched();
      transport.post(session.frame(Op.RETURN).putInt(id));
      session.notifyAll();
    }
  }

  void dropPrefetched() {
    for (Prefetched message = prefetched.poll(); message != null; message = prefetched.poll()) {
      PrefetchMemory.SHARED.release(message.delivery().message().size());
    }
  }

  /** Wakes the application for the messages that have arrived, though their batch is incomplete. */
  void offerPrefetched() {
    if (!prefetched.isEmpty()) {
      scheduleReturn();
      session.notifyAll();
      onReady.run();
    }
  }

  /** Returns all prefetched messages, and wakes the application to fetch again. */
  void startOver() {
    returnAll();
    onReady.run();
  }

  /** Returns any unused prefetched messages, and goes back to fetching one at a time. */
  void returnUnused() {
    if (!prefetched.isEmpty() || fetching == Want.AHEAD || fetching == Want.PUSH) {
      streak = 0;
      startOver();
    }
  }

  @Override
  public void withdraw() {
    synchronized (session) {
      boolean waits = fetching == Want.WAITING || fetching == Want.PUSH;
      if (waits && lastBatch == 0) {
        returnAll();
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
        prefetched.add(new Prefetched(frame.readDelivery(), System.nanoTime(), lifeMillis));
        PrefetchMemory.SHARED.charge(frame.payload().length);
        lastBatch++;
        if (fetching == Want.PUSH && prefetched.size() == 1) {
          scheduleReturn();
          onReady.run();
        }
      } else {
        fetching = null;
        failure = frame.op() == Op.FETCH_FAILED ? frame.readFailure() : null;
        moreIsWaiting = failure == null && frame.readFlag();
        scheduleReturn();
        session.notifyAll();
        onReady.run();
      }
    }
  }

  private void scheduleReturn() {
    if (!returnScheduled && !prefetched.isEmpty()) {
      returnScheduled = true;
      NetworkThreads.after(MAX_UNUSED_NANOS - ageOfOldestNanos(), this::returnIfUnused);
    }
  }

  private void returnIfUnused() {
    synchronized (session) {
      returnScheduled = false;
      if (!prefetched.isEmpty() && !asking && ageOfOldestNanos() >= MAX_UNUSED_NANOS) {
        returnUnused();
      } else if (!asking) {
        scheduleReturn();
      }
    }
  }

  private long ageOfOldestNanos() {
    return System.nanoTime() - prefetched.element().arrivedNanos();
  }

  @Override
  public void close() {
    synchronized (session) {
      dropPrefetched();
      epoch++;
      session.forget(id);
    }
    transport.call(session.frame(Op.CLOSE_CONSUMER).putInt(id));
  }
}
