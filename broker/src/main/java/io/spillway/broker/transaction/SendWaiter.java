package io.spillway.broker.transaction;

import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How long one session's sends and commits wait for room, and the means to cut that short. */
public final class SendWaiter {
  private static final int MAX_WAITING = 8192;

  /** Each wait takes a thread, and a server must keep some for the consumers that make room. */
  private static final Semaphore ALL_PLACES = new Semaphore(MAX_WAITING);

  private final Semaphore places;
  private final Duration timeout;
  private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();
  private volatile boolean aborted;

  public SendWaiter(Duration timeout) {
    this(timeout, ALL_PLACES);
  }

  SendWaiter(Duration timeout, Semaphore places) {
    this.timeout = timeout;
    this.places = places;
  }

  /** Ends every wait, now and from now on. */
  public void abort() {
    aborted = true;
    waiters.forEach(LockSupport::unpark);
  }

  /**
   * Tries something until it works or {@code sendTimeout} is up. Unparking the thread makes it try
   * again at once.
   *
   * @param attempt returns null if it worked, and otherwise what is in the way
   * @param retryMillis how often to try even if not woken
   */
  void until(Supplier<@Nullable String> attempt, long retryMillis) {
    long started = System.nanoTime();
    Thread thread = Thread.currentThread();
    boolean placed = false;
    waiters.add(thread);
    try {
      for (String obstacle = attempt.get(); obstacle != null; obstacle = attempt.get()) {
        long remaining = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - started);
        if (aborted) {
          throw new BrokerException(
              BrokerException.Reason.ILLEGAL_STATE,
              obstacle + " and the session was closed while it waited.");
        }
        if (remaining <= 0) {
          throw new BrokerException(
              BrokerException.Reason.NO_ROOM,
              obstacle
                  + " and no room came free within sendTimeout="
                  + Units.formatDuration(timeout)
                  + ".");
        }
        if (thread.isInterrupted()) {
          throw new BrokerException(
              BrokerException.Reason.INTERRUPTED,
              obstacle + " and the thread was interrupted while it waited.");
        }
        placed = placed || places.tryAcquire();
        if (!placed) {
          throw new BrokerException(
              BrokerException.Reason.NO_ROOM,
              obstacle + " and " + MAX_WAITING + " other calls are waiting for room already.");
        }
        LockSupport.parkNanos(
            this, Math.min(remaining, TimeUnit.MILLISECONDS.toNanos(retryMillis)));
      }
    } finally {
      waiters.remove(thread);
      if (placed) {
        places.release();
      }
    }
  }
}
