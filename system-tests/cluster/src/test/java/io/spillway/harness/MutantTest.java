package io.spillway.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.harness.history.Anomaly;
import io.spillway.harness.history.Anomaly.Kind;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Checks the harness itself: without any one safeguard, the checker must find the harm. */
@Tag("full-size")
@EnabledOnOs(OS.LINUX)
class MutantTest {
  /** A fault does harm only if it comes at the wrong moment. */
  private static final int MOST_ROUNDS = 20;

  @Test
  void withoutWaitingForTheSyncAPowerCutUndoesCommits() throws Exception {
    assertThat(firstAnomalies(Mutant.NO_WAIT_FOR_SYNC, Fault.POWER_CUT))
        .containsAnyOf(Kind.LOST, Kind.DOUBLED);
  }

  /** Each node finds that its log lacks what its store has applied, and none can repair another. */
  @Test
  void withoutTheSyncAPowerCutEndsTheCluster() {
    assertThatThrownBy(() -> firstAnomalies(Mutant.NO_SYNC, Fault.POWER_CUT))
        .hasMessageContaining("every sender goes on");
  }

  @Test
  void withoutTheLeaseADeposedLeaderDeliversAgain() throws Exception {
    assertThat(firstAnomalies(Mutant.NO_LEASE, Fault.STALE_LEADER)).contains(Kind.DOUBLED);
  }

  @Test
  void withoutTheLedgerACallInFlightIsRepeatedOrDenied() throws Exception {
    assertThat(firstAnomalies(Mutant.NO_LEDGER, Fault.KILL))
        .containsAnyOf(Kind.DOUBLED, Kind.PHANTOM, Kind.UNFLAGGED);
  }

  private static List<Kind> firstAnomalies(Mutant mutant, Fault fault) throws Exception {
    try (var harness = new Harness(Long.getLong("harness.seed", 1), mutant)) {
      harness.start(false);
      List<Anomaly> anomalies = List.of();
      for (int round = 0; round < MOST_ROUNDS && anomalies.isEmpty(); round++) {
        anomalies = harness.runRound(List.of(fault, fault));
      }
      return anomalies.stream().map(Anomaly::kind).toList();
    }
  }
}
