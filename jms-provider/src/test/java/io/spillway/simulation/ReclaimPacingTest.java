package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.storage.StorageTier;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The background takes no step here, which is what any rate of traffic comes to in the end. */
class ReclaimPacingTest {
  private static final int BODY_BYTES = 2000;

  @ParameterizedTest
  @EnumSource(names = {"JOURNAL", "SPILL"})
  void diskUseStaysWithinTwiceTheLiveDataHoweverFarTheBackgroundFallsBehind(StorageTier home) {
    var fixture = new StoreFixture(home, "diskFloor=0");
    long old = fixture.defineQueue();
    long busy = fixture.defineQueue();
    List<Long> longLived = fixture.add(old, 1000, BODY_BYTES);
    fixture.sync();
    Path directory = home == StorageTier.JOURNAL ? Machine.JOURNAL : Machine.SPILL;
    long live = fixture.disk.allocatedBytes(directory);
    long peak = 0;
    long mostForOneSend = 0;

    for (int i = 0; i < 6000; i++) {
      long before = fixture.store().end();
      fixture.remove(busy, fixture.add(busy, BODY_BYTES));
      fixture.sync();
      peak = Math.max(peak, fixture.disk.allocatedBytes(directory));
      mostForOneSend = Math.max(mostForOneSend, (fixture.store().end() >>> 32) - (before >>> 32));
    }

    assertThat(peak).isLessThan(2 * live + 8 * Machine.SEGMENT_BYTES);
    assertThat(mostForOneSend).as("segments copied for one send").isLessThanOrEqualTo(4);
    assertThat(fixture.keys(old)).isEqualTo(longLived);
  }

  @Test
  void aSenderDoesNoneOfTheBackgroundsWorkWhileThereIsLittleGarbage() {
    var fixture = new StoreFixture(StorageTier.JOURNAL, "diskFloor=0");
    long queue = fixture.defineQueue();
    List<Path> touched = new ArrayList<>();
    fixture.disk.interfere(
        (operation, path) -> {
          if (operation == Operation.READ || path.startsWith(Machine.INDEX)) {
            touched.add(path);
          }
          return Verdict.PROCEED;
        });

    fixture.add(queue, 1000, BODY_BYTES);

    assertThat(touched).isEmpty();
  }
}
