package io.spillway.benchmarks.load;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** A load's threads. The first failure of any of them is thrown by the main thread's next wait. */
final class LoadThreads {
  private static final Duration POLL = Duration.ofMillis(20);

  private final CompletableFuture<Void> failure = new CompletableFuture<>();

  interface Job {
    void run() throws Exception;
  }

  Thread start(String name, Job job) {
    var thread = new Thread(() -> run(job), name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Runs a job on a provider's thread, which would swallow its failure. */
  void run(Job job) {
    try {
      job.run();
    } catch (Exception e) {
      failure.completeExceptionally(e);
    }
  }

  void sleep(Duration time) throws InterruptedException, ExecutionException {
    try {
      failure.get(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException expected) {
      // Nothing failed in that time.
    }
  }

  /** Waits for a condition, and returns whether it became true within the timeout. */
  boolean await(BooleanSupplier condition, Duration timeout)
      throws InterruptedException, ExecutionException {
    long deadline = System.nanoTime() + timeout.toNanos();
    do {
      sleep(POLL);
    } while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0);
    return condition.getAsBoolean();
  }
}
