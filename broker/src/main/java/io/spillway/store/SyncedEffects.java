package io.spillway.store;

import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What is to happen once commands are durable, such as a message becoming visible. Effects run in
 * log order, on whichever thread first finds that they can. They take queue locks, so {@link #run}
 * must be called with no lock held.
 */
final class SyncedEffects {
  private record Effect(long position, Runnable action) {}

  private final ConcurrentLinkedQueue<Effect> waiting = new ConcurrentLinkedQueue<>();
  private volatile long done;

  /** Callers must add in log order, and before anybody can wait for that position. */
  void add(long position, Runnable action) {
    waiting.add(new Effect(position, action));
  }

  /** Returns once the effect at a position has run, having run all that are synced if need be. */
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
      next.action().run();
      done = next.position();
    }
  }
}
