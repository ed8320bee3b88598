package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import org.junit.jupiter.api.Test;

class DiscardedSpillTest {
  private static final BrokerSettings SETTINGS = Machine.settings("diskFloor=0");

  @Test
  void messagesThatOneStartHasDiscardedDoNotComeBackAfterAPowerCut() {
    for (int seed = 0; seed < 30; seed++) {
      var machine = new Machine(new SimulatedDisk(seed));
      Broker first = start(machine);
      try (var session = new LinkSession(first)) {
        session.send("q", 1, false, 10);
        session.commit();
      }
      first.close();
      killAStartThatHasJustDeletedTheCursors(machine);
      assertThat(new LinkSession(start(machine)).poll("q")).isNull();

      machine.disk.cutPower();

      assertThat(new LinkSession(start(machine)).poll("q")).as("seed %s", seed).isNull();
    }
  }

  private static void killAStartThatHasJustDeletedTheCursors(Machine machine) {
    machine.disk.interfere(
        (operation, path) ->
            operation == Operation.SYNC_DIRECTORY
                    && !machine.disk.exists(Machine.SPILL.resolve("cursors"))
                ? Verdict.CRASH
                : Verdict.PROCEED);
    assertThatThrownBy(() -> start(machine)).isInstanceOf(Crash.class);
    machine.disk.interfere(Interference.NONE);
    machine.disk.kill();
  }

  private static Broker start(Machine machine) {
    return machine.start(SETTINGS, failure -> fail("The background failed", failure));
  }
}
