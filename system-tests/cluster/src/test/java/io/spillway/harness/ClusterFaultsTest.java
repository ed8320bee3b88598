package io.spillway.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** By default there is one fault of each kind. {@link Fault} names the properties for more. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class ClusterFaultsTest {
  private static final int FAULTS_PER_ROUND = Integer.getInteger("harness.round", 20);

  /** Every wait inside has a limit of its own. */
  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void noFaultBreaksAPromise() throws Exception {
    long seed = Long.getLong("harness.seed", 1);
    List<Fault> plan = Fault.plan(seed);
    try (var harness = new Harness(seed, null)) {
      harness.start(plan.size() > FAULTS_PER_ROUND);
      for (int done = 0; done < plan.size(); done += FAULTS_PER_ROUND) {
        List<Fault> round = plan.subList(done, Math.min(done + FAULTS_PER_ROUND, plan.size()));
        assertThat(harness.runRound(round).stream().limit(20)).isEmpty();
      }
    }
  }
}
