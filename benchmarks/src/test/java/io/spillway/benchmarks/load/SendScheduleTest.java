package io.spillway.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SendScheduleTest {
  private static final long TRANSIT_NANOS = 100_000;

  private final SendSchedule schedule =
      new SendSchedule(1000, Duration.ofSeconds(1), Duration.ofSeconds(10));

  @Test
  void aStallCountsAgainstEveryMessageThatWasDueDuringIt() {
    deliverWithAStall(Duration.ofSeconds(5), Duration.ofSeconds(6));

    // A tenth of them waited, evenly from nothing to a second.
    assertThat(schedule.microsAt(50)).isCloseTo(100, withinPercentage(1));
    assertThat(schedule.microsAt(99)).isCloseTo(900_000, withinPercentage(1));
  }

  @Test
  void theWarmUpIsNotCounted() {
    deliverWithAStall(Duration.ZERO, Duration.ofSeconds(1));

    assertThat(schedule.microsAt(100)).isCloseTo(100, withinPercentage(1));
  }

  private void deliverWithAStall(Duration from, Duration to) {
    for (long number = 0; number < schedule.messages(); number++) {
      long due = schedule.dueNanos(number);
      long sent = due >= from.toNanos() ? Math.max(due, to.toNanos()) : due;
      schedule.arrived(number, sent + TRANSIT_NANOS);
    }
  }
}
