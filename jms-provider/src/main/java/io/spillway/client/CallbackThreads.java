package io.spillway.client;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Creates the threads that call the application's listeners. */
public final class CallbackThreads {
  private static final AtomicLong NUMBERS = new AtomicLong();

  private CallbackThreads() {}

  /** Returns an unstarted thread that has its creator's class loader but not its thread-locals. */
  public static Thread create(String role, Runnable work) {
    String name = "spillway-" + role + "-" + NUMBERS.incrementAndGet();
    Thread thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Prepares the current thread for a listener, clearing what the previous listener left. */
  public static void prepareFor(@Nullable ClassLoader loader) {
    Thread.interrupted();
    Thread.currentThread().setContextClassLoader(loader);
  }

  /** Waits until the current holder of a lock has released it. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing runs under it that could throw.
  static void awaitUnlocked(ReentrantLock lock) {
    lock.lock();
    lock.unlock();
  }
}
