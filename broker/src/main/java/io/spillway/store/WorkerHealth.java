package io.spillway.store;

import io.spillway.platform.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler that tracks which of its workers are failing. A worker counts as failing from the
 * time a step throws until it has no work left, so a job that always fails halfway stays visible.
 */
public final class WorkerHealth implements Scheduler {
  private final Scheduler scheduler;
  private final List<WatchedWorker> workers = new CopyOnWriteArrayList<>();

  public WorkerHealth(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public Worker start(String name, Step step) {
    var worker = new WatchedWorker(name, step);
    workers.add(worker);
    return worker;
  }

  /** Names a worker that is failing, with the reason; empty if none is. */
  public Optional<String> fault() {
    return workers.stream().map(WatchedWorker::describe).filter(Objects::nonNull).findFirst();
  }

  private final class WatchedWorker implements Worker {
    private final String name;
    private final Worker worker;
    private volatile @Nullable Throwable failure;

    WatchedWorker(String name, Step step) {
      this.name = name;
      this.worker = scheduler.start(name, () -> run(step));
    }

    @Override
    public void wakeWithin(long millis) {
      worker.wakeWithin(millis);
    }

    @Override
    public void close() {
      worker.close();
      workers.remove(this);
    }

    private long run(Step step) {
      try {
        long pause = step.run();
        if (pause > 0) {
          failure = null;
        }
        return pause;
      } catch (RuntimeException | Error e) {
        failure = e; // Nothing is allocated here, since the heap may be what has run out.
        throw e;
      }
    }

    @Nullable String describe() {
      Throwable cause = failure;
      return cause == null
          ? null
          : "The background thread " + name + " is failing, and keeps trying: " + cause;
    }
  }
}
