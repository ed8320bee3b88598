package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.spillway.config.BrokerSettings;
import io.spillway.config.BrokerUrl;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The power fails when a large file has been cut short, and is about to be deleted. */
class CutDuringDeletionTest {
  private static final BrokerSettings SETTINGS =
      BrokerUrl.parse("vm://simulated?diskFloor=0&journalFileSize=6MB&bodyFileThreshold=1MB")
          .settings()
          .with("dataDir", Machine.DATA.toString())
          .broker("simulated");

  private Machine machine;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void whatIsLeftOfASegmentGoesAtTheNextStart(long seed) {
    cutAtDeletion(seed, 60, 500_000, Machine::isSegment);

    assertThat(machine.segments()).hasSizeLessThanOrEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void whatIsLeftOfABodyIsSweptAway(long seed) {
    cutAtDeletion(seed, 1, 6_000_000, Machine::isOfBodies);

    assertThat(machine.bodyFiles()).isEmpty();
  }

  private void cutAtDeletion(long seed, int messages, int bodyBytes, Predicate<Path> victim) {
    machine = new Machine(new SimulatedDisk(seed));
    LinkSession session = start();
    for (int number = 0; number < messages; number++) {
      session.send("q", number, true, bodyBytes);
      session.commit();
    }
    assertThat(session.drain("q", () -> {})).hasSize(messages);
    session.send("kept", 7, true, 100);
    session.commit();
    machine.disk.interfere(
        (operation, path) ->
            operation == Operation.DELETE && victim.test(path) ? Verdict.CRASH : Verdict.PROCEED);
    assertThatThrownBy(machine.background()::rest).isInstanceOf(Crash.class);
    machine.disk.cutPower();
    machine.disk.interfere(Interference.NONE);

    LinkSession after = start();
    machine.background().rest();

    assertThat(after.drain("q", () -> {})).isEmpty();
    assertThat(after.drain("kept", () -> {})).containsExactly(7L);
  }

  private LinkSession start() {
    return new LinkSession(machine.start(SETTINGS, e -> fail("The background failed", e)));
  }
}
