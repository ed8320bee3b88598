package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A call on another thread, which a test can watch block and then return. */
final class Background<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  Background(Callable<T> call) {
    task = new FutureTask<>(call);
    thread = new Thread(task, "background");
    thread.setDaemon(true);
    thread.start();
  }

  /** Asserts that the call waits, and goes on waiting. */
  Background<T> blocks() {
    Conformance.until(() -> assertThat(thread.getState()).isNotEqualTo(Thread.State.RUNNABLE));
    Conformance.throughout(() -> assertThat(task).isNotDone());
    return this;
  }

  void interrupt() {
    thread.interrupt();
  }

  T result() throws Exception {
    return task.get(Conformance.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }
}
