package io.spillway.store;

import io.spillway.platform.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler that knows which of its workers are failing. A worker counts as failing from a step
 * that throws until it has got through all its work, so a job that always fails halfway stays
 * visible.
 */
public final class WorkerHealth implements Scheduler {
  private final Scheduler scheduler;
  private final List<WatchedStep> steps = new CopyOnWriteArrayList<>();

  public WorkerHealth(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public Worker start(String name, Step step) {
    var watched = new WatchedStep(name, step);
    Worker worker = scheduler.start(name, watched);
    steps.add(watched);
    return new Worker() {
      @Override
      public void wakeWithin(long millis) {
        worker.wakeWithin(millis);
      }

      @Override
      public void close() {
        worker.close();
        steps.remove(watched);
      }
    };
  }

  /** Names a worker that is failing, with the reason; empty if none is. */
  public Optional<String> fault() {
    return steps.stream().map(WatchedStep::describe).filter(Objects::nonNull).findFirst();
  }

  private static final class WatchedStep implements Step {
    private final String name;
    private final Step step;
    private volatile @Nullable Throwable failure;

    WatchedStep(String name, Step step) {
      this.name = name;
      this.step = step;
    }

    @Override
    public long run() {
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
