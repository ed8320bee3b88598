package io.spillway.remote;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits that an interrupt neither ends nor is lost in, as the broker interface promises. */
final class Monitors {
  static final long FOREVER = Long.MAX_VALUE;

  private Monitors() {}

  /** Waits on a monitor that the caller holds, and tells whether a condition came true in time. */
  static boolean await(Object monitor, BooleanSupplier condition, long timeoutNanos) {
    if (condition.getAsBoolean()) {
      return true;
    }
    boolean interrupted = false;
    long started = System.nanoTime();
    long leftNanos = timeoutNanos;
    for (;
        !condition.getAsBoolean() && leftNanos > 0;
        leftNanos = timeoutNanos - (System.nanoTime() - started)) {
      try {
        TimeUnit.NANOSECONDS.timedWait(monitor, leftNanos);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return condition.getAsBoolean();
  }
}
