package io.spillway.link;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Waits that an interrupt does not end. The thread's interrupt flag is set again afterwards. */
public final class Uninterruptibly {
  public static final long FOREVER = Long.MAX_VALUE;

  private Uninterruptibly() {}

  /**
   * Waits on a monitor that the caller holds, and tells whether the condition came true in time.
   */
  public static boolean await(Object monitor, BooleanSupplier condition, long timeoutNanos) {
    boolean interrupted = false;
    long started = System.nanoTime();
    long leftNanos = timeoutNanos;
    while (!condition.getAsBoolean() && leftNanos > 0) {
      try {
        if (timeoutNanos == FOREVER) {
          monitor.wait();
        } else {
          TimeUnit.NANOSECONDS.timedWait(monitor, leftNanos);
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
      leftNanos = timeoutNanos - (System.nanoTime() - started);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return condition.getAsBoolean();
  }

  /** Waits for a thread to end, unless it is the caller. */
  public static void join(@Nullable Thread thread) {
    if (thread != null && !thread.equals(Thread.currentThread())) {
      // As Thread.join documents, a thread notifies its own monitor when it ends.
      synchronized (thread) {
        await(thread, () -> !thread.isAlive(), FOREVER);
      }
    }
  }
}
