package io.spillway.remote;

import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The threads that all remote connections share. None is a daemon, so a connection's reader keeps
 * the JVM alive, and each ends soon after its last task, so nothing has to be shut down.
 */
final class NetworkThreads {
  private static final long LINGER_MILLIS = 250;
  private static final AtomicLong NUMBERS = new AtomicLong();

  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          LINGER_MILLIS,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          NetworkThreads::create);

  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, NetworkThreads::create);

  static {
    TIMER.setKeepAliveTime(LINGER_MILLIS, TimeUnit.MILLISECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private NetworkThreads() {}

  /** Runs a task that may block. */
  static void run(Runnable task) {
    POOL.execute(task);
  }

  /** Runs a task, which must not block, after a delay. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
  static void after(long nanos, Runnable task) {
    TIMER.schedule(task, nanos, TimeUnit.NANOSECONDS);
  }

  private static Thread create(Runnable work) {
    Thread thread =
        new Thread(null, work, "spillway-network-" + NUMBERS.incrementAndGet(), 0, false);
    thread.setContextClassLoader(NetworkThreads.class.getClassLoader());
    thread.setDaemon(false);
    return thread;
  }
}
