package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Cuts the power at one write or sync after another while jobs fire, and counts their copies. */
class JobPowerCutTest {
  private static final int JOBS = 5;
  private static final long COPIES = 100;
  private static final Duration PERIOD = Duration.ofSeconds(1);

  private final Clerk clerk = new Clerk("");

  @Test
  void aPowerCutNeitherLosesNorRepeatsAFiring() {
    schedule();
    for (int cut = 0; cut < 40; cut++) {
      var operationsLeft = new AtomicInteger(cut % 8);
      clerk.machine.disk.interfere(
          (operation, path) ->
              operation != Operation.READ && operationsLeft.getAndDecrement() == 0
                  ? Verdict.CRASH
                  : Verdict.PROCEED);
      runUntilCrash();
      clerk.machine.disk.interfere(Interference.NONE);
      clerk.cutPowerAndStart();
    }
    assertThat(clerk.broker().statistics("a").depth()).isBetween(1L, JOBS * COPIES - 1);
    for (int i = 0; i < COPIES; i++) {
      clerk.machine.background().pass(PERIOD);
    }

    assertThat(clerk.backgroundFailures).isEmpty();
    try (var session = new LinkSession(clerk.broker())) {
      for (String queue : List.of("a", "b")) {
        Map<Long, Long> copies =
            session.drain(queue, () -> {}).stream()
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        assertThat(copies.values()).containsExactlyElementsOf(Collections.nCopies(JOBS, COPIES));
      }
    }
  }

  private void schedule() {
    Address both = Address.queue("a,b");
    Map<String, Object> schedule =
        Map.of(
            Schedule.PERIOD,
            PERIOD.toMillis(),
            Schedule.REPEAT,
            COPIES - 1,
            Schedule.PERSISTENT_COPIES.name(),
            true);
    try (var link = new LinkSession(clerk.broker())) {
      for (int number = 1; number <= JOBS; number++) {
        var job = new MessageBuilder(both).timestamp(number).delayed(true).properties(schedule);
        link.session.send(both, job.build());
      }
      link.commit();
    }
  }

  private void runUntilCrash() {
    try {
      for (int i = 0; i < COPIES; i++) {
        clerk.machine.background().pass(PERIOD);
      }
    } catch (Crash expected) {
      return;
    }
    throw new AssertionError("The jobs ended before the power was cut");
  }
}
