package io.spillway.server.net;

import org.jspecify.annotations.Nullable;

/**
 * Passes an interrupt of a client's thread on to the worker that runs its request, and to no other
 * request. Guarded by its monitor.
 */
final class Interruption {
  private int interrupted;
  private int running;
  private @Nullable Thread worker;

  /** Interrupts a request, whether it is running or has yet to. */
  synchronized void of(int request) {
    interrupted = request;
    if (worker != null && running == request) {
      worker.interrupt();
    }
  }

  void during(int request, Runnable work) {
    synchronized (this) {
      running = request;
      worker = Thread.currentThread();
      of(interrupted);
    }
    try {
      work.run();
    } finally {
      synchronized (this) {
        worker = null;
        Thread.interrupted();
      }
    }
  }
}
