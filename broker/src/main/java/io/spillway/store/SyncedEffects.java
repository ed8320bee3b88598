package io.spillway.store;

import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The changes that are waiting to become durable before they take effect, for example by making a
 * message visible. Effects run in log order, on the first thread that finds them synced. They take
 * queue locks, so {@link #run} must be called with no lock held.
 */
final class SyncedEffects {
  private record Effect(long position, MessageStore.Change change) {}

  private final ConcurrentLinkedQueue<Effect> waiting = new ConcurrentLinkedQueue<>();
  private volatile long done;

  /** Callers must add in log order, and before anybody can wait for that position. */
  void add(long position, MessageStore.Change change) {
    waiting.add(new Effect(position, change));
  }

  /** Returns once the effect at a position has run. The caller may run every synced effect. */
  void run(long position, long synced) {
    if (done < position) {
      runUpTo(synced);
    }
  }

  private synchronized void runUpTo(long synced) {
    for (Effect next = waiting.peek();
        next != null && next.position() <= synced;
        next = waiting.peek()) {
      waiting.remove();
      next.change().takeEffect();
      done = next.position();
    }
  }
}
