package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A sync of a file that is reused allocates nothing, and is much quicker than a new file's. */
class SpareBodyFilesTest {
  private final Machine machine = new Machine(new SimulatedDisk(0));
  private final LinkSession session =
      new LinkSession(
          machine.start(
              Machine.settings("diskFloor=0&bodyFileThreshold=1KB"),
              failure -> fail("The background failed", failure)));

  @Test
  void aBurstOfBodiesReusesFilesWithoutWaitingForTheCollectorsTimer() {
    passThrough(40);
    machine.background().pass(Duration.ofMillis(100));
    var created = new AtomicInteger();
    machine.disk.interfere(
        (operation, path) -> {
          created.addAndGet(operation == Operation.CREATE && Machine.isOfBodies(path) ? 1 : 0);
          return Verdict.PROCEED;
        });

    passThrough(200);

    assertThat(created).hasValue(0);
  }

  /** No time passes meanwhile. */
  private void passThrough(int messages) {
    for (int number = 0; number < messages; number++) {
      session.send("q", number, true, 2000);
      session.commit();
      assertThat(session.drain("q", () -> {})).containsExactly((long) number);
      machine.background().pass(Duration.ZERO);
    }
  }
}
