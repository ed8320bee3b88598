package io.spillway.server.net;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that call the broker: one drives each loop, and one serves each lengthy call. */
final class Workers implements Executor {
  /** Above the limits on the calls that may wait for room or for memory. */
  private static final int MAX_THREADS = 16_384;

  private static final long IDLE_SECONDS = 10;
  private static final long RETRY_MILLIS = 10;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("spillway-worker", true));

  @Override
  public void execute(Runnable task) {
    try {
      pool.execute(task);
    } catch (RejectedExecutionException e) {
      if (!pool.isShutdown()) {
        CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS, this).execute(task);
      }
    }
  }

  void close() {
    pool.shutdown();
  }
}
