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
final class Lane implements Executor {
  /** So many tasks in a row, and then the loop's other lanes have their turn. */
  private static final int TASKS_PER_ERRAND = 1024;

  private record Lengthy(Runnable task) implements Runnable {
    @Override
    public void run() {
      task.run();
    }
  }

  private final Peer peer;
  private final Unanswered unanswered;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();

  Lane(Peer peer, Unanswered unanswered) {
    this.peer = peer;
    this.unanswered = unanswered;
  }

  /** Adds a task for the next {@link #start}, so that a whole packet is one errand. */
  void add(Runnable task, boolean brief) {
    tasks.add(brief ? task : new Lengthy(task));
  }

  void start() {
    if (claim()) {
      peer.loop.runSoon(this::run);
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
        peer.commons.workers.execute(() -> run(false));
        return;
      }
      if (onLoop && ++count > TASKS_PER_ERRAND) {
        break;
      }
      peer.guard(tasks.remove());
    }
    if (onLoop && !unanswered.isEmpty()) {
      peer.loop.syncSoon(anywhere -> finish());
    } else {
      finish();
    }
  }

  private void finish() {
    if (!unanswered.isEmpty()) {
      peer.guard(unanswered::answerAll);
    }
    running.set(false);
    start();
  }
}
