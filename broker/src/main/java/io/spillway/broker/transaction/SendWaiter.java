package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.flow.QuotaTicket;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes sends and commits wait, for up to {@code sendTimeout}, until there is room. An in-process
 * caller waits on its own thread. A network caller gets {@link WouldBlock} and calls again later,
 * so that any number of them can wait with no thread.
 */
public final class SendWaiter {
  private static final int MAX_WAITING = 8192;
  private static final Semaphore ALL_PERMITS = new Semaphore(MAX_WAITING);
  private static final AtomicLong LAST_TICKET = new AtomicLong();

  /** What a call may have to wait for, and how often it tries again if nothing wakes it. */
  enum Resource {
    DISK(50),
    DUPLICATE_ID(1),
    HEAP(5),
    QUEUE_QUOTA(1000);

    private final long retryNanos;

    Resource(long retryMillis) {
      retryNanos = TimeUnit.MILLISECONDS.toNanos(retryMillis);
    }
  }

  private final Semaphore permits;
  private final Duration timeout;
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet(1);
  private final @Nullable SendWaiter parent;
  private volatile boolean aborted;

  /** The wait of the network call that is to be made again. Written only by that call. */
  private volatile @Nullable Wait suspended;

  private boolean attemptBlocked;

  /** Makes a waiter that blocks, and that any number of threads may share. */
  public SendWaiter(Duration timeout) {
    this(timeout, ALL_PERMITS, null);
  }

  SendWaiter(Duration timeout, Semaphore permits, @Nullable SendWaiter parent) {
    this.timeout = timeout;
    this.permits = permits;
    this.parent = parent;
  }

  /** Returns a waiter for one network call at a time, which is aborted along with this one. */
  public SendWaiter nonBlocking() {
    return new SendWaiter(timeout, permits, this);
  }

  /** Ends every wait, now and from now on. */
  public void abort() {
    root().aborted = true;
    root().waits.forEach(Wait::wake);
  }

  /** Makes the network call that is waiting fail, as an interrupt would a blocking one. */
  public void interrupt() {
    Wait wait = suspended;
    if (wait != null) {
      wait.interrupted = true;
      wait.wake();
    }
  }

  /** Comes between the steps of long work, where a network call lets others have its thread. */
  void giveWay() {
    if (parent != null) {
      throw WouldBlock.yielding();
    }
  }

  /** Follows each attempt at a network call. Unless that would block, the call's wait is over. */
  public void endAttempt() {
    if (attemptBlocked) {
      attemptBlocked = false;
    } else if (suspended != null) {
      setSuspended(null);
    }
  }

  private void setSuspended(@Nullable Wait wait) {
    Wait earlier = suspended;
    suspended = wait;
    if (earlier != null && !earlier.equals(wait)) {
      earlier.end();
    }
  }

  private SendWaiter root() {
    return parent != null ? parent : this;
  }

  /** Waits for room on a disk. The attempt returns null, or what is in the way. */
  public void untilDiskHasRoom(Supplier<@Nullable String> attempt) {
    until(Resource.DISK, wait -> attempt.get());
  }

  /**
   * Tries something until it works or {@code sendTimeout} is up.
   *
   * @param attempt returns null if it worked, and otherwise what is in the way
   */
  void until(Resource resource, Function<Wait, @Nullable String> attempt) {
    Wait earlier = suspended;
    Wait wait =
        earlier != null && earlier.resource == resource
            ? earlier
            : new Wait(resource, earlier != null ? earlier.startedNanos : System.nanoTime());
    try {
      for (String obstacle = wait.run(attempt); obstacle != null; obstacle = wait.run(attempt)) {
        CompletableFuture<Boolean> ready = wait.prepareToWait(obstacle);
        if (parent != null) {
          setSuspended(wait);
          attemptBlocked = true;
          throw new WouldBlock(ready);
        }
        ready.get();
      }
    } catch (InterruptedException | ExecutionException e) {
      Thread.currentThread().interrupt();
      throw interruption(String.valueOf(wait.obstacle));
    } finally {
      if (!wait.equals(suspended)) {
        wait.end();
      }
    }
  }

  private static BrokerException interruption(String obstacle) {
    return new BrokerException(
        BrokerException.Reason.INTERRUPTED,
        obstacle + " and the thread was interrupted while it waited.");
  }

  /** One call's wait for one resource. */
  final class Wait {
    private final Resource resource;
    private final long startedNanos;
    private final QuotaTicket ticket = new QuotaTicket(LAST_TICKET.incrementAndGet(), this::wake);
    private final Set<MessageQueue> lines = new HashSet<>(0);
    private volatile CompletableFuture<Boolean> woken = new CompletableFuture<>();
    private volatile @Nullable Thread attempting;
    private @Nullable String obstacle;
    private volatile boolean interrupted;
    private boolean hasPermit;

    private Wait(Resource resource, long startedNanos) {
      this.resource = resource;
      this.startedNanos = startedNanos;
    }

    QuotaTicket ticket() {
      return ticket;
    }

    /** Notes that the ticket is in line at a queue, which it must leave when the wait ends. */
    void joinedLineAt(MessageQueue queue) {
      lines.add(queue);
    }

    private @Nullable String run(Function<Wait, @Nullable String> attempt) {
      woken = woken.isDone() ? new CompletableFuture<>() : woken;
      attempting = Thread.currentThread();
      try {
        obstacle = attempt.apply(this);
        return obstacle;
      } finally {
        attempting = null;
      }
    }

    /** An attempt that gives back its own reservations must not wake itself. */
    private void wake() {
      if (!Thread.currentThread().equals(attempting)) {
        woken.complete(true);
      }
    }

    /** Throws if the call may wait no longer, and otherwise returns when to try again. */
    private CompletableFuture<Boolean> prepareToWait(String cause) {
      root().waits.add(this); // Before the check, so that an abort is never missed.
      long remaining = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startedNanos);
      if (root().aborted) {
        throw BrokerErrors.illegalState(cause + " and the session was closed while it waited.");
      }
      if (remaining <= 0) {
        throw BrokerErrors.noRoom(
            "%s and no room came free within sendTimeout=%s."
                .formatted(cause, Units.formatDuration(timeout)));
      }
      if (interrupted || Thread.currentThread().isInterrupted()) {
        throw interruption(cause);
      }
      hasPermit = hasPermit || permits.tryAcquire();
      if (!hasPermit) {
        throw BrokerErrors.noRoom(
            cause + " and " + MAX_WAITING + " other calls are waiting for room already.");
      }
      return woken.completeOnTimeout(
          false, Math.min(remaining, resource.retryNanos), TimeUnit.NANOSECONDS);
    }

    private void end() {
      root().waits.remove(this);
      lines.forEach(queue -> queue.quota().leaveLine(ticket));
      if (hasPermit) {
        permits.release();
      }
    }
  }
}
