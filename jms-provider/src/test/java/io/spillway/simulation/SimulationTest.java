package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.simulation.Coverage.Event;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs histories until enough power has been cut. The system properties are {@code
 * simulation.cuts}, {@code simulation.firstSeed}, and for a replay {@code simulation.seed} with
 * {@code simulation.fault}.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class SimulationTest {
  private static final long CUTS = Long.getLong("simulation.cuts", 1500);

  @Test
  @Tag("slow")
  void powerCutsLoseNothingAndDoubleNothing() {
    Coverage coverage = simulate(Faults.Kind.NONE, CUTS);

    if (Long.getLong("simulation.seed") == null) {
      for (Event event : EnumSet.complementOf(EnumSet.of(Event.FAULT))) {
        assertThat(coverage.count(event)).as("%s", event).isPositive();
      }
      assertThat(coverage.unwrittenKinds()).as("kinds that Workload never caused").isEmpty();
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void nothingIsLostWhenTheDiskAlsoFails(Faults.Kind kind) {
    Coverage coverage = simulate(kind, CUTS / 8);

    if (Long.getLong("simulation.seed") == null) {
      assertThat(coverage.count(Event.FAULT)).isPositive();
    }
  }

  @ParameterizedTest
  @EnumSource
  void oneHistoryOfEachKindLosesNothing(Faults.Kind kind) {
    var coverage = new Coverage();

    new Simulation(0, kind, coverage).run();

    assertThat(coverage.count(Event.POWER_CUT)).isPositive();
    assertThat(coverage.count(Event.FAULT) > 0).isEqualTo(kind != Faults.Kind.NONE);
  }

  @Test
  void aSeedReplaysEveryDiskOperation() {
    assertThat(operationsOf(1)).isEqualTo(operationsOf(1));
  }

  private static List<String> operationsOf(long seed) {
    List<String> operations = new ArrayList<>();
    new Simulation(seed, Faults.Kind.NONE, new Coverage())
        .sabotagedBy(
            disk ->
                (operation, path) -> {
                  operations.add(
                      operation + " " + path.getFileName() + " " + disk.usableBytes(path));
                  return Interference.Verdict.PROCEED;
                })
        .run();
    return operations;
  }

  private static Coverage simulate(Faults.Kind kind, long cuts) {
    var coverage = new Coverage();
    Long replayed = Long.getLong("simulation.seed");
    if (replayed == null) {
      long seed = Long.getLong("simulation.firstSeed", 0);
      while (coverage.count(Event.POWER_CUT) < cuts) {
        new Simulation(seed++, kind, coverage).run();
      }
      System.out.println("Simulated with fault " + kind + ": " + coverage);
    } else if (kind.name().equals(System.getProperty("simulation.fault", "NONE"))) {
      new Simulation(replayed, kind, coverage).run();
    }
    return coverage;
  }
}
