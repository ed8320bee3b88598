package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.platform.Scheduler;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A broker's background work, which runs only when the test says so, and on its thread. */
final class Background implements Scheduler {
  private static final int MAX_ROUNDS = 100_000;

  private final InstantSource clock;
  private final List<Job> jobs = new CopyOnWriteArrayList<>();

  Background(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  public Worker start(String name, Step step) {
    var job = new Job(step);
    jobs.add(job);
    return job;
  }

  /** Takes one step of each job that is due, and tells whether any was. */
  boolean step() {
    boolean worked = false;
    for (Job job : jobs) {
      worked |= job.runIfDue();
    }
    return worked;
  }

  /** Runs until nothing is due. It fails on a busy loop. */
  void finish() {
    for (int round = 0; step(); round++) {
      assertThat(round).as("rounds of background work").isLessThan(MAX_ROUNDS);
    }
  }

  private final class Job implements Worker {
    private final Step step;
    private final AtomicLong dueMillis = new AtomicLong(UNTIL_WOKEN);

    Job(Step step) {
      this.step = step;
    }

    boolean runIfDue() {
      if (dueMillis.get() > clock.millis()) {
        return false;
      }
      dueMillis.set(UNTIL_WOKEN);
      wakeWithin(step.run());
      return true;
    }

    @Override
    public void wakeWithin(long millis) {
      if (millis < UNTIL_WOKEN - clock.millis()) {
        dueMillis.accumulateAndGet(clock.millis() + millis, Math::min);
      }
    }

    @Override
    public void close() {
      jobs.remove(this);
    }
  }
}
