package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.Storage;
import io.spillway.platform.Scheduler;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Calls whoever holds messages when their {@code ackTimeout} may have run out. That can mean
 * waiting for a session's lock and for a sync, so it has a thread of its own, which starts with the
 * first such message. Safe for several threads.
 */
public final class AckTimer {
  /** Each step looks at every holder, so those that fall due close together share a step. */
  private static final long MIN_PAUSE_MILLIS = 50;

  private static final long RETRY_MILLIS = 1000;
  private static final long QUIET_MILLIS = 60_000;

  private final Storage storage;
  private final ConcurrentMap<Holder, Long> deadlines = new ConcurrentHashMap<>();
  private volatile Scheduler.@Nullable Worker worker;
  private boolean closed; // Guarded by this.
  private long warnedAtMillis; // Owned by the worker.

  /** Something that holds messages in flight. */
  @FunctionalInterface
  public interface Holder {
    /**
     * Gives back some of what is overdue, calls {@link #watch} or {@link #cancel}, and tells
     * whether more is overdue.
     */
    boolean returnOverdue(long now);
  }

  AckTimer(Storage storage) {
    this.storage = storage;
  }

  public long now() {
    return storage.now();
  }

  /** Has a holder called at a time. The holder's own lock must keep its calls in order. */
  public void watch(Holder holder, long atMillis) {
    deadlines.put(holder, atMillis);
    Scheduler.Worker running = worker != null ? worker : start();
    if (running != null) {
      running.wakeWithin(Math.max(MIN_PAUSE_MILLIS, atMillis - now()));
    }
  }

  public void cancel(Holder holder) {
    deadlines.remove(holder);
  }

  /** Logs a timeout, at most once a minute. Only a holder that is being called may do so. */
  public void warn(String cause) {
    if (Math.abs(now() - warnedAtMillis) >= QUIET_MILLIS) {
      warnedAtMillis = now();
      LoggerFactory.getLogger("io.spillway.messages").warn("{}", cause);
    }
  }

  private synchronized Scheduler.@Nullable Worker start() {
    if (worker == null && !closed) {
      worker = storage.scheduler().start("spillway-ack-timeout", this::step);
    }
    return worker;
  }

  private long step() {
    long now = now();
    boolean more = false;
    RuntimeException failure = null;
    for (Map.Entry<Holder, Long> each : deadlines.entrySet()) {
      try {
        more |= each.getValue() <= now && each.getKey().returnOverdue(now);
      } catch (RuntimeException e) {
        failure = e; // One holder whose messages cannot go back must not hold up the others.
        deadlines.replace(each.getKey(), each.getValue(), now + RETRY_MILLIS);
      }
    }
    if (failure != null) {
      requireNonNull(worker).wakeWithin(MIN_PAUSE_MILLIS);
      throw failure; // The scheduler logs it, and health shows it.
    }
    long next = deadlines.values().stream().reduce(Timers.NEVER, Math::min);
    if (more || next == Timers.NEVER) {
      return more ? 0 : Scheduler.UNTIL_WOKEN;
    }
    return Math.max(MIN_PAUSE_MILLIS, next - now());
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    Scheduler.Worker running = worker;
    if (running != null) {
      running.close();
    }
  }
}
