package io.spillway.protocol.spillway;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.HostBroker;
import io.spillway.link.HostSession;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.WouldBlock;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.AutomaticAcknowledgements;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.PrefetchCharges;
import io.spillway.protocol.StateAccount;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One remote consumer. It answers each fetch with one batch of messages, which count against the
 * listener's budget until the client has used or returned them. Owned by its session's executor.
 */
final class ServedConsumer {
  /** After so long without a message, a push fetch no longer shows that the client is ready. */
  private static final long PUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A batch that has taken this long ends, so that a sparse selector cannot keep its thread. */
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /**
   * Where a consumer's frames go, and where its work runs.
   *
   * @param inline null if the client reads large bodies itself
   */
  record Route(
      int session,
      int consumer,
      ClientSocket socket,
      Executor executor,
      @Nullable InlineBodies inline) {}

  /** A prefetched message whose body is being read for the client. Its session waits meanwhile. */
  private record Inlining(Delivery delivery, CompletableFuture<EncodedMessage> whole) {}

  /** A fetch that has yet to be answered in full. */
  private static final class Fetch {
    final PrefetchConsumer.Want want;
    final int count;
    int sent;
    long lastSentNanos;
    boolean recalled;

    /** Set while the fetch waits for room in the budget, and cancels that wait. */
    @Nullable Runnable cancelWait;

    Fetch(PrefetchConsumer.Want want, int count) {
      this.want = want;
      this.count = count;
    }

    /** Returns why the next message is wanted: the application waits for the first one at most. */
    PrefetchConsumer.Want next() {
      if (want == PrefetchConsumer.Want.PUSH) {
        return sent == 0 ? PrefetchConsumer.Want.WAITING : want;
      }
      return sent == 0 ? want : PrefetchConsumer.Want.AHEAD;
    }

    boolean isAhead() {
      return want == PrefetchConsumer.Want.AHEAD || sent > 0;
    }

    boolean isStale() {
      return sent > 0 && System.nanoTime() - lastSentNanos > PUSH_NANOS;
    }
  }

  private final Route route;
  private final OutboundFrames<FrameWriter> out;
  private final HostBroker broker;
  private final AutomaticAcknowledgements acknowledgements;
  private final OutboundAccount account;
  private final StateAccount state;
  private final PrefetchConsumer source;
  private final PrefetchCharges charges;
  private final long stateBytes;
  private final LongPredicate admit = this::admit;
  private final Runnable serve = this::serve;
  private @Nullable Fetch fetch;
  private @Nullable Inlining inlining;
  private boolean stopped;

  /** Counts returns, so that the client can ignore messages that were sent before the last. */
  private int epoch;

  /** The size of the message that the budget last had no room for; 0 if none. */
  private long refusedBytes;

  ServedConsumer(
      Route route,
      ConsumerSpec spec,
      HostSession host,
      HostBroker broker,
      AutomaticAcknowledgements acknowledgements,
      OutboundAccount account,
      StateAccount state) {
    this.route = route;
    this.out = route.socket().out();
    this.broker = broker;
    this.acknowledgements = acknowledgements;
    this.account = account;
    this.state = state;
    this.charges = new PrefetchCharges(account);
    this.stateBytes = heapBytes(broker, spec.selector());
    this.source =
        state.openCounted(
            stateBytes,
            () ->
                host.openPrefetchConsumer(
                    spec, this::serveSoon, () -> route.executor().execute(this::recall), state));
  }

  /** Returns about how much of the broker's heap a consumer or a browser takes. */
  static long heapBytes(HostBroker broker, @Nullable String selector) {
    return StateAccount.CONSUMER_BYTES + (selector == null ? 0 : broker.heapBytesOf(selector));
  }

  /** Returns the call that a frame asks for, which may throw {@link WouldBlock}. */
  Runnable decode(Frame frame) {
    if (frame.op() != Op.FETCH) {
      return () -> settle(frame);
    }
    forgetFetch();
    fetch = new Fetch(frame.readChoice(PrefetchConsumer.Want.class), frame.readInt());
    acknowledgements.write();
    return serve;
  }

  private void settle(Frame frame) {
    try {
      if (frame.op() == Op.DELIVERED) {
        markDelivered(frame.readInt(), frame.readInt());
      } else {
        returnAll();
      }
    } catch (BrokerException e) {
      // The message is back in its queue, and a transaction that refused it can only roll back.
      acknowledgements.failed(e);
    }
  }

  private void markDelivered(int delivered, int acknowledged) {
    if (acknowledged < 0 || acknowledged > delivered) {
      throw new ProtocolViolationException(
          "it acknowledged " + acknowledged + " of " + delivered + " messages");
    }
    account.noteProgress();
    try {
      try {
        acknowledgements.add(source.acknowledge(acknowledged));
      } finally {
        source.markDelivered(delivered - acknowledged);
      }
    } finally {
      charges.release(delivered);
    }
  }

  private void returnAll() {
    forgetFetch();
    epoch++;
    try {
      source.returnAll();
    } finally {
      charges.releaseAll();
    }
  }

  /** Stops for good waiting for messages or for room, so that other consumers get them. */
  void stop() {
    stopped = true;
    forgetFetch();
    source.withdraw();
  }

  private void forgetFetch() {
    if (fetch != null && fetch.cancelWait != null) {
      fetch.cancelWait.run();
    }
    fetch = null;
    charges.releaseReserved();
  }

  /** Lets other consumers be woken instead, until the call that blocks its session is over. */
  void stepAside() {
    stopPushing();
    if (fetch != null && source.awaitsWakeUp()) {
      source.withdraw();
      serveSoon();
    }
  }

  /** Ends a fetch for which the application is not waiting, so that others are woken instead. */
  private void stopPushing() {
    if (fetch != null && fetch.next() == PrefetchConsumer.Want.PUSH) {
      source.withdraw();
      endBatch(false);
    }
  }

  private void recall() {
    if (!stopped) {
      stopPushing();
      if (source.prefetchedBytes() > 0) {
        out.send(frame(Op.RECALL));
      }
    }
  }

  private void serveSoon() {
    route.executor().execute(serve);
  }

  private void serve() {
    Fetch current = fetch;
    if (current == null || current.cancelWait != null) {
      return;
    }
    if (current.isStale()) {
      source.withdraw(); // It may have been woken in place of another.
      endBatch(false);
      return;
    }
    boolean full;
    try {
      full = sendBatch(current);
    } catch (BrokerException e) {
      fail(current, e);
      return;
    } catch (WouldBlock e) {
      current.lastSentNanos = System.nanoTime();
      out.flush();
      throw e;
    } finally {
      charges.releaseReserved();
    }
    if (full) {
      endBatch(true);
    } else if (refusedBytes == 0) {
      foundNoMore(current);
    } else if (current.isAhead()) {
      endBatch(false);
    } else {
      awaitRoom(current, PrefetchCharges.costOf(refusedBytes));
    }
  }

  /** Sends the messages that there are, and tells whether that was as much as a batch may have. */
  private boolean sendBatch(Fetch current) {
    long startedNanos = System.nanoTime();
    int sentBefore = current.sent;
    refusedBytes = 0;
    if (inlining != null && sendInlined(current, inlining)) {
      return true;
    }
    for (Delivery delivery = source.prefetch(current.next(), admit);
        delivery != null;
        delivery = source.prefetch(current.next(), admit)) {
      if (route.inline() != null && delivery.message().hasBodyPointer()) {
        startInlining(current, delivery, route.inline());
        return false;
      }
      charges.charge(delivery.message().size());
      send(delivery);
      if (++current.sent >= current.count
          || source.prefetchedBytes() >= Protocol.PREFETCH_BYTES
          || System.nanoTime() - startedNanos > BATCH_NANOS) {
        return true;
      }
    }
    current.lastSentNanos = current.sent > sentBefore ? System.nanoTime() : current.lastSentNanos;
    return false;
  }

  private void send(Delivery delivery) {
    long expiration = delivery.message().expiration();
    out.add(
        frame(Op.MESSAGE)
            .putInt(epoch)
            .putLong(expiration == 0 ? Long.MAX_VALUE : expiration - broker.nowMillis())
            .putDelivery(delivery));
  }

  /**
   * Begins to read a body, and throws {@link WouldBlock}. If the application is not waiting for the
   * message or there is no room for it, the message goes back instead.
   */
  private void startInlining(Fetch current, Delivery delivery, InlineBodies inline) {
    EncodedMessage message = delivery.message();
    if (!current.isAhead() && !InlineBodies.fits(message)) {
      passOver(InlineBodies.tooLarge(message));
      throw WouldBlock.yielding();
    }
    if (current.isAhead() || !charges.tryReserve(message.fullSize())) {
      source.returnNewest();
      refusedBytes = message.fullSize();
      return;
    }
    charges.charge(message.fullSize());
    inlining = new Inlining(delivery, inline.readCharged(message));
    throw new WouldBlock(inlining.whole());
  }

  /** The client is not told, since the first release drops its connection at a failed fetch. */
  private void passOver(BrokerException cause) {
    source.passOverNewest(String.valueOf(cause.getMessage()));
    route.socket().warn("A message could not be delivered to", cause);
  }

  /** Sends the message whose body has been read, and returns false if that is gone or damaged. */
  private boolean sendInlined(Fetch current, Inlining done) {
    inlining = null;
    Delivery taken = done.delivery();
    try {
      send(new Delivery(taken.queueId(), taken.key(), done.whole().join(), taken.deliveryCount()));
      current.sent++;
      return true;
    } catch (CompletionException e) {
      BrokerException failure = BrokerException.from(e);
      // The application is waiting, so nothing else is prefetched.
      charges.releaseAll();
      if (failure.isAboutBody()) {
        passOver(failure);
        return false;
      }
      source.returnNewest();
      throw failure;
    }
  }

  /** Runs under the queue's lock, before a message is read. A large one is never prefetched. */
  private boolean admit(long messageBytes) {
    boolean tooLarge =
        messageBytes > Protocol.PREFETCH_BYTES / 4 && requireNonNull(fetch).isAhead();
    boolean admitted = !tooLarge && charges.tryReserve(messageBytes);
    refusedBytes = admitted ? 0 : messageBytes;
    return admitted;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A recall cannot fail.
  private void foundNoMore(Fetch current) {
    if (current.next() == PrefetchConsumer.Want.NOW && !current.recalled) {
      current.recalled = true;
      source.recallOthers().thenRun(this::serveSoon);
    } else if (current.next() == PrefetchConsumer.Want.WAITING || source.awaitsWakeUp()) {
      out.flushHere();
    } else {
      endBatch(false);
    }
  }

  private void awaitRoom(Fetch current, long cost) {
    current.cancelWait =
        account
            .shareFor(cost)
            .request(cost, () -> route.executor().execute(() -> roomGranted(current, cost)));
  }

  private void roomGranted(Fetch waiting, long cost) {
    waiting.cancelWait = null;
    if (waiting.equals(fetch)) {
      charges.adoptReservation(cost);
      serveSoon();
    } else {
      account.shareFor(cost).release(cost);
    }
  }

  /** Only an application that is waiting is told. Otherwise its next fetch meets the same fault. */
  private void fail(Fetch current, BrokerException failure) {
    source.withdraw();
    if (current.isAhead()) {
      endBatch(false);
      return;
    }
    route.socket().warn("A message could not be delivered to", failure);
    fetch = null;
    out.send(frame(Op.FETCH_FAILED).putInt(epoch).putFailure(failure));
  }

  private void endBatch(boolean more) {
    fetch = null;
    out.add(frame(Op.FETCHED).putInt(epoch).putFlag(more));
    out.flushHere();
  }

  private FrameWriter frame(Op op) {
    return new FrameWriter(op, route.session()).putInt(route.consumer());
  }

  void close() {
    try {
      source.close();
    } finally {
      releaseAccounts();
    }
  }

  /** Gives back its part of the listener's budgets, once the broker's consumer has been closed. */
  void releaseAccounts() {
    forgetFetch();
    charges.releaseAll();
    state.releaseCounted(stateBytes);
  }
}
