package io.spillway.broker.storage;

import io.spillway.config.IoManagerSettings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a volume that hangs into one that fails. Spill files are read and written under a queue's
 * lock, and by threads that all queues share, so one call that never returned would stop them all.
 *
 * <p>A {@link #bounded} call therefore runs on a thread of the guard's, and its caller gives up
 * after {@code stallTimeout}. Until that call does return, all others fail at once. So its write
 * cannot land after a later one, and is like any failed write, which may or may not have happened.
 *
 * <p>Thread-safe. Its monitor comes after every other lock.
 */
final class StallGuard {
  /** The time for a call that may be long on a sound volume, or that holds up no other queue. */
  private static final Duration LONG_TIMEOUT = Duration.ofSeconds(30);

  /** A wait is counted in parts, so that a pause of this JVM uses up only one. */
  private static final int PARTS = 4;

  private static final Logger LOG = LoggerFactory.getLogger(StallGuard.class);

  private final IoManagerSettings settings;
  private final InstantSource clock;
  private final Duration longTimeout;
  private final Executor threads;
  private final Map<Object, Long> watchedSince = new ConcurrentHashMap<>();
  private final List<Runnable> putOff = new ArrayList<>();
  private int abandonedCalls;
  private volatile boolean stalled;
  private volatile boolean serving;
  private volatile Runnable onRecovery = () -> {};

  StallGuard(IoManagerSettings settings, InstantSource clock, Executor threads) {
    this.settings = settings;
    this.clock = clock;
    this.threads = threads;
    Duration timeout = settings.stallTimeout();
    this.longTimeout = timeout.compareTo(LONG_TIMEOUT) > 0 ? timeout : LONG_TIMEOUT;
  }

  /** Says whether queues are in use. During a start or a close, calls get the long timeout. */
  void setServing(boolean value) {
    serving = value;
  }

  void onRecovery(Runnable listener) {
    onRecovery = listener;
  }

  /** Tells whether a bounded call has been given up, and has still not returned. */
  boolean isStalled() {
    return stalled;
  }

  /** Tells whether the volume is stalled, or a {@link #watched} call is long overdue. */
  boolean seemsStalled() {
    if (stalled || watchedSince.isEmpty()) {
      return stalled;
    }
    long overdueBefore = clock.millis() - longTimeout.toMillis();
    return watchedSince.values().stream().anyMatch(since -> since < overdueBefore);
  }

  String describe() {
    return "The volume that holds %s (I/O manager '%s') does not answer"
        .formatted(settings.directory(), settings.name());
  }

  /** Makes a call on this thread, however long it takes. */
  <T extends @Nullable Object> T watched(Supplier<T> call) {
    if (settings.stallTimeout().isZero()) {
      return call.get();
    }
    var key = new Object();
    long since = clock.millis();
    watchedSince.put(key, since);
    try {
      return call.get();
    } finally {
      watchedSince.remove(key);
      if (clock.millis() - since > longTimeout.toMillis()) {
        onRecovery.run();
      }
    }
  }

  /**
   * Makes a call, or throws {@link VolumeStalledException}. An interrupt does not affect it.
   *
   * @param mayBeLong whether it is a sync
   * @param discard is given a result that comes too late
   */
  <T extends @Nullable Object> T bounded(Supplier<T> call, boolean mayBeLong, Consumer<T> discard) {
    if (settings.stallTimeout().isZero()) {
      return call.get();
    }
    if (!stalled) {
      CompletableFuture<T> result = CompletableFuture.supplyAsync(call, threads);
      if (await(result, mayBeLong || !serving ? longTimeout : settings.stallTimeout())) {
        return result.join();
      }
      abandon(result, discard);
    }
    throw new VolumeStalledException(describe() + ".");
  }

  /** Closes a file or a lock. On a stalled volume that is put off until its calls have returned. */
  void release(Runnable close) {
    synchronized (this) {
      if (stalled) {
        putOff.add(close);
        return;
      }
    }
    var taken = new AtomicBoolean();
    Runnable once =
        () -> {
          if (taken.compareAndSet(false, true)) {
            close.run();
          }
        };
    try {
      bounded(
          () -> {
            once.run();
            return true;
          },
          false,
          late -> {});
    } catch (VolumeStalledException e) {
      if (!taken.get()) {
        release(once);
      }
    }
  }

  /** Tells whether a call has returned in time, and throws whatever it threw. */
  private static boolean await(CompletableFuture<?> result, Duration timeout) {
    boolean interrupted = false;
    try {
      for (int part = 0; part < PARTS; ) {
        try {
          result.get(timeout.toNanos() / PARTS, TimeUnit.NANOSECONDS);
          return true;
        } catch (TimeoutException e) {
          part++;
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (ExecutionException e) {
          if (e.getCause() instanceof Error error) {
            throw error;
          }
          throw (RuntimeException) e.getCause();
        }
      }
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to hear of a failure.
  private <T extends @Nullable Object> void abandon(
      CompletableFuture<T> result, Consumer<T> discard) {
    synchronized (this) {
      if (abandonedCalls++ == 0) {
        stalled = true;
        LOG.warn("{}. What needs it will wait.", describe());
      }
    }
    result.thenAccept(discard).whenComplete((nothing, failure) -> returned());
  }

  private void returned() {
    List<Runnable> closes;
    synchronized (this) {
      if (--abandonedCalls > 0) {
        return;
      }
      stalled = false;
      closes = List.copyOf(putOff);
      putOff.clear();
    }
    LOG.info("The volume that holds {} answers again.", settings.directory());
    onRecovery.run();
    closes.forEach(Runnable::run);
  }
}
