package io.spillway.platform;

/** Runs background work as repeated steps, which a test can take one at a time. */
@FunctionalInterface
public interface Scheduler {
  /** What a step returns to sleep until it is woken. */
  long UNTIL_WOKEN = Long.MAX_VALUE;

  /** Returns a worker that sleeps until it is first woken. */
  Worker start(String name, Step step);

  /** A bounded piece of background work. */
  @FunctionalInterface
  interface Step {
    /** Does the work, and returns the milliseconds to wait before the next step. */
    long run();
  }

  /** The handle on one kind of background work. Its steps never overlap. */
  interface Worker extends AutoCloseable {
    /** Makes a step start within this time. It is cheap, and may be called under any lock. */
    void wakeWithin(long millis);

    default void wake() {
      wakeWithin(0);
    }

    /** Waits for the step under way, and runs no more. */
    @Override
    void close();
  }
}
