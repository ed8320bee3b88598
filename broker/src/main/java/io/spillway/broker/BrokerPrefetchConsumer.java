package io.spillway.broker;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.AckTimer;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a queue's messages for a remote consumer, ahead of its application. Guarded by its monitor,
 * which comes before a unit of work's. A recall takes no lock.
 */
final class BrokerPrefetchConsumer implements PrefetchConsumer {
  private final PrefetchRegistry registry;
  private final BrokerSession session;
  private final Destinations.Attachment attachment;
  private final MessageQueue queue;
  private final Runnable onRecall;
  private final Deque<InFlightMessage> prefetched = new ArrayDeque<>(1);
  private final AtomicReference<@Nullable CompletableFuture<Void>> recall = new AtomicReference<>();
  private volatile long prefetchedBytes;
  private volatile boolean standing;

  /** The keys of the oldest messages that were sent, which {@code ackTimeout} has taken back. */
  private final Deque<Long> takenBack = new ArrayDeque<>(1);

  private final AckTimer.Holder holder = this::returnOverdue;
  private boolean watched;

  BrokerPrefetchConsumer(
      PrefetchRegistry registry,
      BrokerSession session,
      Destinations.Attachment attachment,
      Runnable onRecall) {
    this.registry = registry;
    this.session = session;
    this.attachment = attachment;
    this.queue = attachment.queue();
    this.onRecall = onRecall;
    registry.add(queue.id(), this);
  }

  @Override
  public synchronized @Nullable Delivery prefetch(Want want, LongPredicate admit) {
    standing = want == Want.STANDING;
    if (queue.lastValues() != null && (want == Want.AHEAD || want == Want.STANDING)) {
      withdraw(); // In a client's buffer, a message could be neither replaced nor held back.
      return null;
    }
    InFlightMessage message;
    try {
      session.work().checkCanReceive();
      message = queue.take(attachment.consumer(), want, admit, BrokerSession.STEPS_PER_TURN);
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
    if (message == null) {
      return null;
    }
    prefetched.add(message);
    prefetchedBytes = prefetchedBytes + message.entry().message().size();
    if (!watched && !queue.settings().ackTimeout().isZero()) {
      watchOldest();
    }
    return message.delivery();
  }

  private void watchOldest() {
    watched = !prefetched.isEmpty();
    if (watched) {
      queue.ackTimer().watch(holder, deadline());
    } else {
      queue.ackTimer().cancel(holder);
    }
  }

  private long deadline() {
    return prefetched.element().deliveredAtMillis() + queue.settings().ackTimeout().toMillis();
  }

  /**
   * A client returns what it does not use by itself, unless it has frozen. Its application may not
   * have had the messages, so they use up no attempt.
   */
  private synchronized boolean returnOverdue(long now) {
    if (!prefetched.isEmpty() && deadline() <= now) {
      prefetched.forEach(message -> takenBack.add(message.key()));
      queue.inFlight().stall(session.id());
      giveBackPrefetched(true);
    }
    watchOldest();
    return false;
  }

  /**
   * Settles up to so many of the messages that were taken back, and returns what is left of that.
   */
  private int skipTakenBack(int count, LongConsumer action) {
    int left = count;
    for (; left > 0 && !takenBack.isEmpty(); left--) {
      action.accept(takenBack.remove());
    }
    return left;
  }

  @Override
  public boolean standsBy() {
    return attachment.consumer().standsBy();
  }

  @Override
  public synchronized void markDelivered(int count) {
    settleOldest(
        skipTakenBack(count, key -> session.work().receiveTooLate(queue, key)),
        delivered -> {
          session.work().receiveRemotely(delivered, session.id());
          return Completion.DONE;
        });
  }

  @Override
  public synchronized Completion acknowledge(int count) {
    return settleOldest(skipTakenBack(count, key -> {}), session::acknowledgePrefetched);
  }

  private Completion settleOldest(int count, Function<List<InFlightMessage>, Completion> how) {
    if (count == 0 || prefetched.isEmpty()) {
      return Completion.DONE;
    }
    List<InFlightMessage> oldest = new ArrayList<>(Math.min(count, prefetched.size()));
    long bytes = 0;
    while (oldest.size() < count && !prefetched.isEmpty()) {
      bytes += prefetched.element().entry().message().size();
      oldest.add(prefetched.remove());
    }
    try {
      return Failures.call(() -> how.apply(oldest));
    } finally {
      setPrefetchedBytes(prefetchedBytes - bytes);
    }
  }

  @Override
  public synchronized void returnAll() {
    withdraw();
    takenBack.clear();
    giveBackPrefetched(session.isLost());
  }

  private void giveBackPrefetched(boolean maybeDelivered) {
    List<InFlightMessage> unused = List.copyOf(prefetched);
    prefetched.clear();
    try {
      if (!unused.isEmpty()) {
        if (maybeDelivered) {
          queue.inFlight().markMaybeDelivered(unused);
        }
        Failures.run(() -> queue.inFlight().giveBack(unused, false));
      }
    } finally {
      setPrefetchedBytes(0);
    }
  }

  private void setPrefetchedBytes(long bytes) {
    prefetchedBytes = bytes;
    if (bytes == 0) {
      endRecall();
    }
  }

  /** Keeps this consumer from taking what others return, until its application asks again. */
  void stopStanding() {
    if (standing) {
      standing = false;
      onRecall.run();
    }
  }

  /** Returns what completes when no message is prefetched. */
  CompletableFuture<Void> recall() {
    var settled = new CompletableFuture<Void>();
    CompletableFuture<Void> underWay = recall.compareAndExchange(null, settled);
    if (prefetchedBytes == 0) {
      endRecall();
    } else if (underWay == null) {
      onRecall.run();
    }
    return underWay != null ? underWay : settled;
  }

  private void endRecall() {
    CompletableFuture<Void> settled = recall.getAndSet(null);
    if (settled != null) {
      settled.complete(null);
    }
  }

  @Override
  public CompletableFuture<Void> recallOthers() {
    return registry.recall(queue.id());
  }

  @Override
  public void withdraw() {
    queue.withdraw(attachment.consumer());
  }

  @Override
  public long prefetchedBytes() {
    return prefetchedBytes;
  }

  @Override
  public synchronized void close() {
    registry.remove(queue.id(), this);
    queue.ackTimer().cancel(holder);
    // The messages go back first, so that each group reaches its next consumer in order.
    Failures.runAll(List.of(this::returnAll, () -> session.detach(attachment)));
  }
}
