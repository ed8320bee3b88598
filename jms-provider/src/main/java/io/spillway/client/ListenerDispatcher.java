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
 * Calls a session's message listeners, one at a time and by turns, on a thread that exists only
 * while there are any. Its monitor guards changes to the set of consumers and to the thread.
 */
final class ListenerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerDispatcher.class);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Signal signal;
  private final ReadyConsumers turns = new ReadyConsumers();
  private final Runnable becomeBusy = turns::becomeBusy;
  private final Set<ClientConsumer> consumers = ConcurrentHashMap.newKeySet();

  /** Held for each turn. A consumer's delivery lock is taken inside it. */
  private final ReentrantLock turn = new ReentrantLock();

  private volatile @Nullable Thread thread;
  private boolean running;
  private boolean halted;

  // Owned by the thread: the consumers whose last turn failed, and when they get another.
  private final Set<ClientConsumer> failed = new HashSet<>();
  private long retryAtNanos;
  private long warnedAtNanos = System.nanoTime() - WARNING_NANOS;

  ListenerDispatcher(Signal signal) {
    this.signal = signal;
  }

  synchronized void add(ClientConsumer consumer) {
    if (halted) {
      return;
    }
    consumers.add(consumer);
    turns.add(consumer);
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

  /** Puts a consumer that has been woken in line. The caller then raises the signal. */
  void wake(ClientConsumer consumer) {
    turns.wake(consumer);
  }

  /** Has every consumer asked again, since what decides whether they may deliver has changed. */
  void wakeAll() {
    turns.addAll(consumers);
    signal.raise();
  }

  boolean isCurrentThread() {
    return thread == Thread.currentThread();
  }

  void awaitIdle() {
    CallbackThreads.passThrough(turn);
  }

  void join() {
    Uninterruptibly.join(thread);
  }

  private void run() {
    while (!consumers.isEmpty() || !retire()) {
      int seen = signal.count();
      long patienceNanos = retryFailed();
      ClientConsumer next = turns.next();
      if (next != null) {
        takeTurn(next);
      } else if (!consumers.isEmpty()) {
        signal.idle(seen, patienceNanos);
      }
    }
  }

  /** Puts the failed consumers in line if it is time, and returns how long the thread may idle. */
  private long retryFailed() {
    if (failed.isEmpty()) {
      return Signal.FOREVER;
    }
    long leftNanos = retryAtNanos - System.nanoTime();
    if (leftNanos > 0) {
      return leftNanos;
    }
    turns.addAll(failed);
    failed.clear();
    return Signal.FOREVER;
  }

  private synchronized boolean retire() {
    running = !consumers.isEmpty();
    return !running;
  }

  private void takeTurn(ClientConsumer consumer) {
    try {
      if (dispatch(consumer)) {
        turns.add(consumer);
      }
    } catch (BrokerException | OutOfMemoryError e) {
      putOff(consumer, e);
    }
  }

  /** The session's other listeners go on meanwhile. */
  private void putOff(ClientConsumer consumer, Throwable failure) {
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
    turn.lock();
    try {
      return consumer.dispatch(becomeBusy);
    } finally {
      turn.unlock();
    }
  }
}
