package io.spillway.client;

import io.spillway.link.BrokerException;
import io.spillway.link.Uninterruptibly;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a session's message listeners one at a time, round robin, on a thread that exists only
 * while there are any. Its monitor guards changes to the set of consumers and to the thread.
 */
final class ListenerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerDispatcher.class);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final WakeupSignal signal;
  private final ReadyConsumers ready = new ReadyConsumers();
  private final Runnable becomeBusy = ready::becomeBusy;
  private final Set<ClientConsumer> consumers = ConcurrentHashMap.newKeySet();

  /** Held for each dispatch. A consumer's delivery lock is taken inside it. */
  private final ReentrantLock dispatching = new ReentrantLock();

  private volatile @Nullable Thread thread;
  private boolean running;
  private boolean halted;

  // Owned by the thread: the consumers whose last dispatch failed, and when to retry them.
  private final Set<ClientConsumer> failed = new HashSet<>();
  private long retryAtNanos;
  private long warnedAtNanos = System.nanoTime() - WARNING_NANOS;

  ListenerDispatcher(WakeupSignal signal) {
    this.signal = signal;
  }

  synchronized void add(ClientConsumer consumer) {
    if (halted) {
      return;
    }
    consumers.add(consumer);
    ready.add(consumer);
    if (!running) {
      Thread fresh = CallbackThreads.create("listener", this::run);
      thread = fresh;
      fresh.start();
      running = true;
    }
    signal.raise();
  }

  synchronized void remove(ClientConsumer consumer) {
    if (consumers.remove(consumer)) {
      signal.raise();
    }
  }

  synchronized void halt() {
    halted = true;
    consumers.clear();
    signal.raise();
  }

  /** Marks a consumer as ready. The caller then raises the signal. */
  void wake(ClientConsumer consumer) {
    ready.wake(consumer);
  }

  /** Polls every consumer again, after the connection has started, stopped or failed. */
  void wakeAll() {
    ready.addAll(consumers);
    signal.raise();
  }

  boolean isCurrentThread() {
    return thread == Thread.currentThread();
  }

  void awaitIdle() {
    CallbackThreads.awaitUnlocked(dispatching);
  }

  void join() {
    Uninterruptibly.join(thread);
  }

  private void run() {
    while (!consumers.isEmpty() || !stopIfUnused()) {
      int seen = signal.count();
      long idleNanos = retryFailed();
      ClientConsumer next = ready.next();
      if (next != null) {
        dispatchOrDefer(next);
      } else if (!consumers.isEmpty()) {
        signal.idle(seen, idleNanos);
      }
    }
  }

  /**
   * Marks the failed consumers as ready if it is time, and returns how long the thread may idle.
   */
  private long retryFailed() {
    if (failed.isEmpty()) {
      return WakeupSignal.FOREVER;
    }
    long leftNanos = retryAtNanos - System.nanoTime();
    if (leftNanos > 0) {
      return leftNanos;
    }
    ready.addAll(failed);
    failed.clear();
    return WakeupSignal.FOREVER;
  }

  private synchronized boolean stopIfUnused() {
    running = !consumers.isEmpty();
    return !running;
  }

  private void dispatchOrDefer(ClientConsumer consumer) {
    try {
      if (dispatch(consumer)) {
        ready.add(consumer);
      }
    } catch (BrokerException | OutOfMemoryError e) {
      retryLater(consumer, e);
    }
  }

  /** The session's other listeners go on meanwhile. */
  private void retryLater(ClientConsumer consumer, Throwable failure) {
    long now = System.nanoTime();
    if (now - warnedAtNanos >= WARNING_NANOS) {
      warnedAtNanos = now;
      LOG.warn(
          "A message could not be delivered to its listener. Trying again each second.", failure);
    }
    consumer.withdraw();
    if (failed.isEmpty()) {
      retryAtNanos = now + RETRY_NANOS;
    }
    failed.add(consumer);
  }

  private boolean dispatch(ClientConsumer consumer) {
    dispatching.lock();
    try {
      return consumer.dispatch(becomeBusy);
    } finally {
      dispatching.unlock();
    }
  }
}
