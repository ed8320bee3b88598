package io.spillway.broker.destination;

import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.link.HeapAccount;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.WouldBlock;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of several queues, each of which has it as an ordinary consumer. It takes one
 * message from each ready queue in turn, so its cost for a message does not grow with their number.
 *
 * <p>Each branch is either in the ready line or waits for a wake-up at its queue, whether or not
 * the application is waiting. A wake-up moves it to the line. If the application is not waiting,
 * the wake-up is also passed on at once to the queue's next consumer, so at most one branch holds
 * one.
 *
 * <p>Its monitor guards the line, and nothing is called under it. {@link Destinations} guards the
 * adding and removing of branches.
 */
final class CompositeAttachment implements Attachment {
  /** The heap of a branch, with what its queue keeps only while it has a consumer. */
  static final long BRANCH_BYTES = 1100;

  private static final int BRANCHES_PER_STEP = 256;
  private static final long REJOIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The queue whose wake-up this thread is handling, and whose lock it may therefore hold. */
  private static final ThreadLocal<@Nullable MessageQueue> WAKING = new ThreadLocal<>();

  private final HeapAccount heap;
  private final PrefetchGauge prefetch;
  private final Runnable onReady;
  private final Map<Long, Branch> branches = new ConcurrentHashMap<>();
  private final Set<Branch> ready = new LinkedHashSet<>();

  /** The branch whose turn it still is, as its next message could not be taken last time. */
  private @Nullable Branch front;

  private boolean waiting;
  private @Nullable Branch woken;
  private volatile boolean awaitsWakeUp;

  /** Set while it lacks a matching queue for want of heap. It adds those, or throws the cause. */
  private volatile @Nullable Runnable rejoin;

  // Owned by the thread that takes.
  private long rejoinedAtNanos = System.nanoTime();
  private boolean refused;

  /** Its place at one queue. */
  private final class Branch {
    final QueueAttachment place;

    Branch(MessageQueue queue, Function<Runnable, QueueConsumer> newConsumer) {
      this.place = new QueueAttachment(queue, newConsumer.apply(() -> wake(this)));
    }
  }

  CompositeAttachment(HeapAccount heap, PrefetchGauge prefetch, Runnable onReady) {
    this.heap = heap;
    this.prefetch = prefetch;
    this.onReady = onReady;
  }

  /**
   * Adds a queue, unless it has it already. It fails if there is no heap for that.
   *
   * @param newConsumer makes the queue's consumer from what is to wake it
   */
  void add(MessageQueue queue, Function<Runnable, QueueConsumer> newConsumer) {
    if (!branches.containsKey(queue.id())) {
      heap.charge(BRANCH_BYTES);
      var branch = new Branch(queue, newConsumer);
      queue.addConsumer(branch.place.consumer());
      branches.put(queue.id(), branch);
      markReady(branch);
    }
  }

  /** Leaves a queue, and returns the consumer that it was there; null if it was none. */
  @Nullable QueueConsumer remove(MessageQueue queue) {
    Branch branch = branches.remove(queue.id());
    if (branch == null) {
      return null;
    }
    synchronized (this) {
      ready.remove(branch);
      front = branch.equals(front) ? null : front;
      woken = branch.equals(woken) ? null : woken;
    }
    heap.release(BRANCH_BYTES);
    queue.removeConsumer(branch.place.consumer());
    return branch.place.consumer();
  }

  boolean hasByWildcard(MessageQueue queue) {
    Branch branch = branches.get(queue.id());
    return branch != null && branch.place.consumer().isByWildcard();
  }

  List<MessageQueue> queues() {
    return branches.values().stream().map(branch -> branch.place.queue()).toList();
  }

  /** Notes that a queue could not be added, and what tries again; null once none is missing. */
  void setRejoin(@Nullable Runnable action) {
    rejoin = action;
    if (action != null && endWait()) {
      onReady.run();
    }
  }

  @Override
  public @Nullable InFlightMessage take(Want want, LongPredicate admit, long maxSteps) {
    for (long polled = 0; polled / BRANCHES_PER_STEP < maxSteps; polled++) {
      rejoinIfDue();
      Branch branch = next(want);
      if (branch == null) {
        if (rejoin == null || awaitsWakeUp) {
          return null;
        }
        continue;
      }
      InFlightMessage message = takeFrom(branch, want, admit, maxSteps);
      if (message != null) {
        requeue(branch);
        return message;
      }
      if (refused || (want.isAhead() && !branch.place.awaitsWakeUp())) {
        keepTurn(branch);
        return null;
      }
    }
    throw WouldBlock.yielding();
  }

  /** The queues that it has go on delivering between the failures. */
  private void rejoinIfDue() {
    Runnable action = rejoin;
    if (action != null && (!hasReady() || System.nanoTime() - rejoinedAtNanos > REJOIN_NANOS)) {
      rejoinedAtNanos = System.nanoTime();
      action.run();
    }
  }

  private synchronized boolean hasReady() {
    return front != null || !ready.isEmpty();
  }

  /**
   * Takes the first branch out of the line. If there is none, waits for a wake-up if that is
   * wanted.
   */
  private synchronized @Nullable Branch next(Want want) {
    woken = null; // It is first in the line, since the line was empty while the consumer waited.
    waiting = !hasReady() && want.awaitsWakeUp() && rejoin == null;
    awaitsWakeUp = waiting;
    if (!hasReady()) {
      return null;
    }
    Branch first = front != null ? front : ready.iterator().next();
    front = null;
    ready.remove(first);
    return first;
  }

  private @Nullable InFlightMessage takeFrom(
      Branch branch, Want want, LongPredicate admit, long maxSteps) {
    refused = false;
    LongPredicate noting =
        bytes -> {
          refused = !admit.test(bytes);
          return !refused;
        };
    try {
      return branch.place.take(want.isAhead() ? Want.PUSH : Want.WAITING, noting, maxSteps);
    } catch (RuntimeException | Error e) {
      requeue(branch); // Last, so that a failing queue or a long scan does not hold up the others.
      throw e;
    }
  }

  /** Or a queue whose messages are never prefetched would not get a turn beside a busy one. */
  private synchronized void keepTurn(Branch branch) {
    front = branches.containsKey(branch.place.queue().id()) ? branch : null;
  }

  private synchronized void requeue(Branch branch) {
    if (branches.containsKey(branch.place.queue().id())) {
      ready.add(branch);
    }
  }

  private synchronized boolean endWait() {
    boolean wasWaiting = waiting;
    waiting = false;
    return wasWaiting;
  }

  private void markReady(Branch branch) {
    boolean wasWaiting;
    synchronized (this) {
      requeue(branch);
      wasWaiting = endWait();
    }
    if (wasWaiting) {
      onReady.run();
    }
  }

  private void wake(Branch branch) {
    MessageQueue outer = WAKING.get();
    WAKING.set(branch.place.queue());
    try {
      if (accept(branch)) {
        onReady.run();
      } else {
        passOn(branch);
      }
    } finally {
      WAKING.set(outer);
    }
  }

  private synchronized boolean accept(Branch branch) {
    if (waiting) {
      woken = branch;
      requeue(branch);
    }
    return endWait();
  }

  private void passOn(Branch branch) {
    branch.place.withdraw();
    markReady(branch); // Only now, or the withdrawal could cancel the request of its next take.
  }

  /** Its next take may be from another queue, so no queue can wait for it. */
  @Override
  public void keepReadyBetweenTakes() {}

  @Override
  public void exclude(Receipt message) {
    Branch branch = branches.get(message.queue().id());
    if (branch != null) {
      branch.place.exclude(message);
    }
  }

  @Override
  public boolean awaitsWakeUp() {
    return awaitsWakeUp;
  }

  @Override
  public void withdraw() {
    if (!awaitsWakeUp) {
      return;
    }
    Branch holder;
    synchronized (this) {
      MessageQueue locked = WAKING.get();
      if (woken != null && locked != null && !locked.equals(woken.place.queue())) {
        // No thread may hold two queues' locks. The later wake-up gets an answer of its own.
        return;
      }
      holder = woken;
      woken = null;
      waiting = false;
      awaitsWakeUp = false;
    }
    if (holder != null) {
      passOn(holder);
    }
  }

  @Override
  public Set<Long> queueIds() {
    return Collections.unmodifiableSet(branches.keySet());
  }

  @Override
  public PrefetchGauge prefetch() {
    return prefetch;
  }

  @Override
  public boolean isComposite() {
    return true;
  }
}
