package io.spillway.simulation;

import io.spillway.platform.Scheduler;
import io.spillway.testing.TestClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Takes the broker's background steps one at a time, on the caller's thread, when asked to. */
final class SteppedScheduler implements Scheduler {
  private static final long RETRY_MILLIS = 1000;
  private static final int MAX_STEPS_IN_A_ROW = 10_000;

  private final TestClock clock;
  private final Consumer<RuntimeException> onFailure;
  private final List<SteppedWorker> workers = new ArrayList<>();

  SteppedScheduler(TestClock clock, Consumer<RuntimeException> onFailure) {
    this.clock = clock;
    this.onFailure = onFailure;
  }

  @Override
  public Worker start(String name, Step step) {
    var worker = new SteppedWorker(name, step);
    workers.add(worker);
    return worker;
  }

  /** Takes one step of any worker that is due. */
  void stepOne(SplittableRandom random) {
    List<SteppedWorker> due = due();
    if (!due.isEmpty()) {
      due.get(random.nextInt(due.size())).step();
    }
  }

  /** Lets time pass, and then takes steps until no worker is due. */
  void pass(Duration time) {
    clock.advance(time);
    int steps = 0;
    for (List<SteppedWorker> due = due(); !due.isEmpty(); due = due()) {
      SteppedWorker worker = due.get(steps % due.size());
      if (++steps > MAX_STEPS_IN_A_ROW) {
        throw new AssertionError(worker.name + " never rests");
      }
      worker.step();
    }
  }

  /** Lets enough time pass for every checkpoint and reclaim that is coming. */
  void rest() {
    for (int i = 0; i < 4; i++) {
      pass(Duration.ofSeconds(2));
    }
  }

  private List<SteppedWorker> due() {
    List<SteppedWorker> due = new ArrayList<>(workers);
    due.removeIf(worker -> worker.dueMillis > clock.millis());
    return due;
  }

  private final class SteppedWorker implements Worker {
    private final String name;
    private final Step step;
    private long dueMillis = UNTIL_WOKEN;

    SteppedWorker(String name, Step step) {
      this.name = name;
      this.step = step;
    }

    void step() {
      dueMillis = UNTIL_WOKEN;
      try {
        wakeWithin(step.run());
      } catch (RuntimeException e) {
        onFailure.accept(e);
        wakeWithin(RETRY_MILLIS);
      }
    }

    @Override
    public void wakeWithin(long millis) {
      if (millis < UNTIL_WOKEN - clock.millis()) {
        dueMillis = Math.min(dueMillis, clock.millis() + millis);
      }
    }

    @Override
    public void close() {
      workers.remove(this);
    }
  }
}
