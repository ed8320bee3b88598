package io.spillway.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The listening consumers of a session that may have a message, in the order in which to poll them.
 * A consumer that had none is not polled again until the broker wakes it, so idle listeners cost
 * nothing.
 *
 * <p>While a listener runs, the session cannot act on a wake-up, so it withdraws, and the broker
 * wakes another consumer of that queue. Guarded by its monitor, under which nothing is called.
 */
final class ReadyConsumers {
  private final Set<ClientConsumer> ready = new LinkedHashSet<>();

  /** The ready consumers whose wake-up has been neither acted on nor withdrawn. */
  private final Set<ClientConsumer> woken = new LinkedHashSet<>();

  private boolean busy;

  synchronized void add(ClientConsumer consumer) {
    ready.add(consumer);
  }

  synchronized void addAll(Collection<ClientConsumer> consumers) {
    ready.addAll(consumers);
  }

  /** Takes a wake-up from the broker, on any thread. */
  void wake(ClientConsumer consumer) {
    if (!accept(consumer)) {
      consumer.withdraw();
      add(consumer); // Only after withdrawing, or that could cancel the request of the next poll.
    }
  }

  private synchronized boolean accept(ClientConsumer consumer) {
    if (!busy) {
      woken.add(consumer);
      ready.add(consumer);
    }
    return !busy;
  }

  /** Removes and returns the next ready consumer, if any. The session is no longer busy. */
  synchronized @Nullable ClientConsumer next() {
    busy = false;
    if (ready.isEmpty()) {
      return null;
    }
    ClientConsumer first = ready.iterator().next();
    ready.remove(first);
    woken.remove(first);
    return first;
  }

  /** Withdraws all pending wake-ups, and all that arrive until {@link #next} is called. */
  void becomeBusy() {
    List<ClientConsumer> pending;
    synchronized (this) {
      busy = true;
      if (woken.isEmpty()) {
        return;
      }
      pending = new ArrayList<>(woken);
      woken.clear();
    }
    pending.forEach(ClientConsumer::withdraw);
  }
}
