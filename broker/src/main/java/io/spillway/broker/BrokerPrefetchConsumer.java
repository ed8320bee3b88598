package io.spillway.broker;

import io.spillway.broker.admin.Clients;
import io.spillway.broker.destination.Attachment;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.queue.AckTimer;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.transaction.Acknowledger;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages for a remote consumer, ahead of its application. Guarded by its monitor, which
 * comes before a unit of work's. A recall takes no lock.
 */
final class BrokerPrefetchConsumer implements PrefetchConsumer {
  private final PrefetchRegistry registry;
  private final BrokerSession session;
  private final Attachment attachment;
  private final Acknowledger acknowledger;
  private final Runnable onRecall;
  private final Deque<InFlightMessage> prefetched = new ArrayDeque<>(1);
  private final AtomicReference<@Nullable CompletableFuture<Void>> recall = new AtomicReference<>();
  private volatile long prefetchedBytes;
  private int prefetchedCount; // Published by the write of prefetchedBytes.
  private volatile boolean pushing;

  /** Set while a message may have left its queue and not be counted in the bytes yet. */
  private volatile boolean taking;

  /** The oldest messages that were sent, which {@code ackTimeout} has taken back. */
  private final Deque<TakenBack> takenBack = new ArrayDeque<>(1);

  private final AckTimer timer;
  private final AckTimer.Holder holder = this::returnOverdue;
  private long checkAtMillis = Timers.NEVER;

  private record TakenBack(MessageQueue queue, long key) {}

  BrokerPrefetchConsumer(
      PrefetchRegistry registry,
      BrokerSession session,
      Attachment attachment,
      Acknowledger acknowledger,
      AckTimer timer,
      Runnable onRecall) {
    this.acknowledger = acknowledger;
    this.timer = timer;
    this.registry = registry;
    this.session = session;
    this.attachment = attachment;
    this.onRecall = onRecall;
    registry.add(attachment, this);
    attachment.prefetch().watch(() -> prefetchedBytes == 0 ? 0 : prefetchedCount);
  }

  @Override
  public synchronized @Nullable Delivery prefetch(Want want, LongPredicate admit) {
    pushing = want == Want.PUSH;
    taking = true;
    try {
      return take(want, admit);
    } finally {
      taking = false;
      if (prefetchedBytes == 0) {
        endRecall();
      }
    }
  }

  private @Nullable Delivery take(Want want, LongPredicate admit) {
    InFlightMessage message;
    try {
      session.work().checkCanReceive();
      message = attachment.take(want, admit, BrokerSession.STEPS_PER_TURN);
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
    if (message == null) {
      return null;
    }
    prefetched.add(message);
    setPrefetchedBytes(prefetchedBytes + message.entry().message().size());
    if (deadlineOf(message) < checkAtMillis) {
      checkAt(deadlineOf(message));
    }
    return message.delivery();
  }

  private void checkAt(long millis) {
    checkAtMillis = millis;
    if (millis != Timers.NEVER) {
      timer.watch(holder, millis);
    } else {
      timer.cancel(holder);
    }
  }

  private static long deadlineOf(InFlightMessage message) {
    Duration timeout = message.queue().settings().ackTimeout();
    return timeout.isZero() ? Timers.NEVER : message.deliveredAtMillis() + timeout.toMillis();
  }

  /**
   * A client returns what it does not use by itself, unless it has frozen. Its application may not
   * have had the messages, so they use up no attempt.
   */
  private synchronized boolean returnOverdue(long now) {
    List<MessageQueue> overdue =
        prefetched.stream()
            .filter(message -> deadlineOf(message) <= now)
            .map(InFlightMessage::queue)
            .distinct()
            .toList();
    if (!overdue.isEmpty()) {
      prefetched.forEach(message -> takenBack.add(new TakenBack(message.queue(), message.key())));
      overdue.forEach(queue -> queue.inFlight().stall(session.id()));
      giveBackPrefetched(true);
    }
    checkAt(
        prefetched.stream()
            .mapToLong(BrokerPrefetchConsumer::deadlineOf)
            .reduce(Timers.NEVER, Math::min));
    return false;
  }

  /**
   * Settles up to so many of the messages that were taken back, and returns what is left of that.
   */
  private int skipTakenBack(int count, Consumer<TakenBack> action) {
    int left = count;
    for (; left > 0 && !takenBack.isEmpty(); left--) {
      action.accept(takenBack.remove());
    }
    return left;
  }

  @Override
  public boolean awaitsWakeUp() {
    return attachment.awaitsWakeUp();
  }

  @Override
  public synchronized void markDelivered(int count) {
    settleOldest(
        skipTakenBack(count, late -> session.work().receiveTooLate(late.queue(), late.key())),
        delivered -> {
          session.work().receiveRemotely(delivered, session.id());
          return Completion.DONE;
        });
  }

  @Override
  public synchronized Completion acknowledge(int count) {
    return settleOldest(skipTakenBack(count, late -> {}), session::acknowledgePrefetched);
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

  @Override
  public void returnNewest() {
    settleNewest(newest -> giveBack(newest.queue(), List.of(newest), false));
  }

  @Override
  public void passOverNewest(String cause) {
    settleNewest(newest -> acknowledger.passOver(List.of(newest), cause));
  }

  private synchronized void settleNewest(Consumer<InFlightMessage> how) {
    InFlightMessage newest = prefetched.pollLast();
    if (newest == null) {
      takenBack.pollLast();
      return;
    }
    long left = prefetchedBytes - newest.entry().message().size();
    try {
      Failures.run(() -> how.accept(newest));
    } finally {
      setPrefetchedBytes(left);
    }
  }

  private void giveBackPrefetched(boolean maybeDelivered) {
    Map<MessageQueue, List<InFlightMessage>> unused = new LinkedHashMap<>();
    for (InFlightMessage message : prefetched) {
      unused.computeIfAbsent(message.queue(), queue -> new ArrayList<>()).add(message);
    }
    prefetched.clear();
    List<Runnable> steps = new ArrayList<>();
    unused.forEach((queue, messages) -> steps.add(() -> giveBack(queue, messages, maybeDelivered)));
    try {
      Failures.runAll(steps);
    } finally {
      setPrefetchedBytes(0);
    }
  }

  private static void giveBack(
      MessageQueue queue, List<InFlightMessage> messages, boolean maybeDelivered) {
    if (maybeDelivered) {
      queue.inFlight().markMaybeDelivered(messages);
    }
    queue.inFlight().giveBack(messages, false);
  }

  private void setPrefetchedBytes(long bytes) {
    prefetchedCount = prefetched.size();
    prefetchedBytes = bytes;
    if (bytes == 0) {
      endRecall();
    }
  }

  synchronized Clients.Prefetch describe(MessageQueue queue) {
    List<Receipt> held = peek(queue, Integer.MAX_VALUE);
    long age = held.isEmpty() ? 0 : session.nowMillis() - held.get(0).deliveredAtMillis();
    return new Clients.Prefetch(session.id(), held.size(), Math.max(0, age), this::peek);
  }

  private synchronized List<Receipt> peek(MessageQueue queue, int limit) {
    return List.copyOf(
        prefetched.stream().filter(message -> message.queue().equals(queue)).limit(limit).toList());
  }

  /** Tells whether it holds messages, or would take any that others return. */
  boolean isFetchingAhead() {
    return pushing || mayHoldMessages();
  }

  private boolean mayHoldMessages() {
    return taking || prefetchedBytes > 0; // In this order, since a take sets the bytes first.
  }

  /** Keeps this consumer from taking what others return, until its application asks again. */
  void stopPushing() {
    if (pushing) {
      pushing = false;
      onRecall.run();
    }
  }

  /** Returns what completes when no message is prefetched. */
  CompletableFuture<Void> recall() {
    var settled = new CompletableFuture<Void>();
    CompletableFuture<Void> underWay = recall.compareAndExchange(null, settled);
    if (!mayHoldMessages()) {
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
    return registry.recall(attachment);
  }

  @Override
  public void withdraw() {
    attachment.withdraw();
  }

  @Override
  public long prefetchedBytes() {
    return prefetchedBytes;
  }

  @Override
  public synchronized void close() {
    registry.remove(attachment, this);
    timer.cancel(holder);
    // The messages go back first, so that each group reaches its next consumer in order.
    Failures.runAll(List.of(this::returnAll, () -> session.detach(attachment)));
  }
}
