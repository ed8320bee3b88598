package io.spillway.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of a session's listening consumers to ask next. One that had no message stands by, and is
 * not asked again until it is woken, so a delivery costs the same beside a thousand idle listeners.
 *
 * <p>A session that is inside a listener cannot answer a wake-up, so it passes each on to the
 * queue's other consumers. Guarded by its monitor, under which nothing is called.
 */
final class ReadyConsumers {
  private final Set<ClientConsumer> line = new LinkedHashSet<>();

  /** Those in line whose wake-up has been neither answered nor passed on. */
  private final Set<ClientConsumer> woken = new LinkedHashSet<>();

  private boolean busy;

  synchronized void add(ClientConsumer consumer) {
    line.add(consumer);
  }

  synchronized void addAll(Collection<ClientConsumer> consumers) {
    line.addAll(consumers);
  }

  /** Takes a wake-up from the broker, on any thread. */
  void wake(ClientConsumer consumer) {
    if (!accept(consumer)) {
      consumer.withdraw();
      add(consumer); // Only now, or the credit that it leaves next could be the one withdrawn.
    }
  }

  private synchronized boolean accept(ClientConsumer consumer) {
    if (!busy) {
      woken.add(consumer);
      line.add(consumer);
    }
    return !busy;
  }

  /** Takes the first in line, if there is one. The session is no longer busy. */
  synchronized @Nullable ClientConsumer next() {
    busy = false;
    if (line.isEmpty()) {
      return null;
    }
    ClientConsumer first = line.iterator().next();
    line.remove(first);
    woken.remove(first);
    return first;
  }

  /** Passes on all wake-ups, from those that are waiting now until {@link #next} is called. */
  void becomeBusy() {
    List<ClientConsumer> unanswered;
    synchronized (this) {
      busy = true;
      if (woken.isEmpty()) {
        return;
      }
      unanswered = new ArrayList<>(woken);
      woken.clear();
    }
    unanswered.forEach(ClientConsumer::withdraw);
  }
}
