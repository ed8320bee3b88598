package io.spillway.server.net;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that call the broker. One is busy for each session that has work or is waiting. */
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
  private final ScheduledExecutorService timer;

  Workers(ScheduledExecutorService timer) {
    this.timer = timer;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The retry cannot fail.
  public void execute(Runnable task) {
    try {
      pool.execute(task);
    } catch (RejectedExecutionException e) {
      if (!pool.isShutdown()) {
        timer.schedule(() -> execute(task), RETRY_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
  }

  void close() {
    pool.shutdown();
  }
}
