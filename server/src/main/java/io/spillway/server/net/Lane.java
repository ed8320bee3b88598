package io.spillway.server.net;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs one session's tasks in order, on a worker that it has only while there are some. */
final class Lane implements Executor {
  private final Executor workers;
  private final Consumer<Runnable> guard;
  private final Runnable onIdle;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();

  /**
   * Makes an empty lane.
   *
   * @param guard runs each task, and deals with what it throws
   * @param onIdle run whenever the tasks have run out
   */
  Lane(Executor workers, Consumer<Runnable> guard, Runnable onIdle) {
    this.workers = workers;
    this.guard = guard;
    this.onIdle = onIdle;
  }

  /** Adds a task for the next {@link #start}, so that a whole packet costs one hand-off. */
  void add(Runnable task) {
    tasks.add(task);
  }

  void start() {
    if (claim()) {
      workers.execute(this::run);
    }
  }

  @Override
  public void execute(Runnable task) {
    add(task);
    start();
  }

  private boolean claim() {
    return !running.get() && !tasks.isEmpty() && running.compareAndSet(false, true);
  }

  private void run() {
    do {
      for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
        guard.accept(task);
      }
      guard.accept(onIdle);
      running.set(false);
    } while (claim());
  }
}
