package io.spillway.server.net;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that call the broker: one drives each loop, and one serves each lengthy call. */
final class Workers implements Executor {
  /** Above the limits on the calls that may wait for room or for memory. */
  private static final int MAX_THREADS = 16_384;

  private static final long IDLE_SECONDS = 10;
  private static final long RETRY_MILLIS = 10;

  private final ThreadPoolExecutor pool;
  private final ScheduledThreadPoolExecutor retries =
      new ScheduledThreadPoolExecutor(
          1,
          new DefaultThreadFactory("spillway-retry", true),
          new ThreadPoolExecutor.DiscardPolicy());

  Workers() {
    this(new DefaultThreadFactory("spillway-worker", true));
  }

  Workers(ThreadFactory threads) {
    pool =
        new ThreadPoolExecutor(
            0, MAX_THREADS, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads);
    retries.prestartCoreThread(); // It is needed just when no thread can be started.
  }

  /** Runs a task once there is a thread for it, whether our limit is in the way or the system's. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The retry cannot fail.
  public void execute(Runnable task) {
    try {
      pool.execute(task);
    } catch (RejectedExecutionException | OutOfMemoryError e) {
      retries.schedule(() -> execute(task), RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  void close() {
    retries.shutdown();
    pool.shutdown();
  }
}
