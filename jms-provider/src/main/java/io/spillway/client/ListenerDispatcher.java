package io.spillway.client;

import io.spillway.link.BrokerException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a session's message listeners, one at a time and by turns, on a thread that exists only
 * while there are any. Its monitor guards changes to the list of consumers and to the thread.
 */
final class ListenerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerDispatcher.class);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Signal signal;
  private final Runnable withdrawCredit = this::withdrawCredit;

  /** Held for each turn. A consumer's delivery lock is taken inside it. */
  private final ReentrantLock turn = new ReentrantLock();

  private volatile List<ClientConsumer> consumers = List.of();
  private volatile @Nullable Thread thread;
  private boolean running;
  private boolean halted;

  // These belong to the thread.
  private int nextInTurn;
  private boolean standingBy;

  ListenerDispatcher(Signal signal) {
    this.signal = signal;
  }

  synchronized void add(ClientConsumer consumer) {
    if (halted) {
      return;
    }
    if (!consumers.contains(consumer)) {
      List<ClientConsumer> more = new ArrayList<>(consumers);
      more.add(consumer);
      consumers = more;
    }
    if (!running) {
      Thread fresh = CallbackThreads.create("listener", this::run);
      thread = fresh;
      fresh.start();
      running = true;
    }
    signal.raise();
  }

  synchronized void remove(ClientConsumer consumer) {
    if (consumers.contains(consumer)) {
      List<ClientConsumer> fewer = new ArrayList<>(consumers);
      fewer.remove(consumer);
      consumers = fewer;
      signal.raise();
    }
  }

  synchronized void halt() {
    halted = true;
    consumers = List.of();
    signal.raise();
  }

  boolean isCurrentThread() {
    return thread == Thread.currentThread();
  }

  void awaitIdle() {
    CallbackThreads.passThrough(turn);
  }

  void join() {
    CallbackThreads.join(thread);
  }

  private void run() {
    while (true) {
      int seen = signal.count();
      List<ClientConsumer> current = consumers;
      if (current.isEmpty() && retire()) {
        return;
      }
      try {
        // Credit is left only after a round without it, so a busy session has none to take back.
        if (!takeTurn(current, false) && !takeTurn(current, true)) {
          signal.idle(seen, Signal.FOREVER);
        }
      } catch (BrokerException | OutOfMemoryError e) {
        LOG.warn("A message could not be delivered to its listener. Trying again shortly.", e);
        withdrawCredit();
        signal.idle(signal.count(), RETRY_NANOS);
      }
    }
  }

  private synchronized boolean retire() {
    running = !consumers.isEmpty();
    return !running;
  }

  /** Delivers one message, asking each consumer in turn; false if none has any. */
  private boolean takeTurn(List<ClientConsumer> current, boolean standBy) {
    standingBy |= standBy;
    turn.lock();
    try {
      for (int asked = 0; asked < current.size(); asked++) {
        int index = nextInTurn < current.size() ? nextInTurn : 0;
        nextInTurn = index + 1;
        if (current.get(index).dispatch(standBy, withdrawCredit)) {
          return true;
        }
      }
      return false;
    } finally {
      turn.unlock();
    }
  }

  /** A session inside a listener cannot answer a wake-up, which must go to one that can. */
  private void withdrawCredit() {
    if (standingBy) {
      standingBy = false;
      consumers.forEach(ClientConsumer::withdraw);
    }
  }
}
