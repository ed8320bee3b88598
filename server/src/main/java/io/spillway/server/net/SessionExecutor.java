package io.spillway.server.net;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs one session's tasks in order, and then sends the answers that had to wait for a sync. Brief
 * tasks are errands of its connection's loop. At any other it moves to a worker, which it keeps
 * until the tasks have run out.
 */
final class SessionExecutor implements Executor {
  /** So many tasks in a row, and then the loop's other lanes have their turn. */
  private static final int TASKS_PER_ERRAND = 1024;

  private record Lengthy(Runnable task) implements Runnable {
    @Override
    public void run() {
      task.run();
    }
  }

  private final ConnectionHandler handler;
  private final PendingReplies replies;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();

  SessionExecutor(ConnectionHandler handler, PendingReplies replies) {
    this.handler = handler;
    this.replies = replies;
  }

  /** Adds a task for the next {@link #start}, so that a whole packet is one errand. */
  void add(Runnable task, boolean brief) {
    tasks.add(brief ? task : new Lengthy(task));
  }

  void start() {
    if (claim()) {
      handler.loop.runSoon(this::run);
    }
  }

  /** Adds a brief task, and starts. */
  @Override
  public void execute(Runnable task) {
    add(task, true);
    start();
  }

  void executeLengthy(Runnable task) {
    add(task, false);
    start();
  }

  private boolean claim() {
    return !running.get() && !tasks.isEmpty() && running.compareAndSet(false, true);
  }

  private void run(boolean onLoop) {
    int count = 0;
    for (Runnable task = tasks.peek(); task != null; task = tasks.peek()) {
      if (onLoop && task instanceof Lengthy) {
        handler.resources.workers.execute(() -> run(false));
        return;
      }
      if (onLoop && ++count > TASKS_PER_ERRAND) {
        break;
      }
      handler.guard(tasks.remove());
    }
    if (onLoop && !replies.isEmpty()) {
      handler.loop.syncSoon(anywhere -> finish());
    } else {
      finish();
    }
  }

  private void finish() {
    if (!replies.isEmpty()) {
      handler.guard(replies::answerAll);
    }
    running.set(false);
    start();
  }
}
