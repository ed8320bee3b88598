package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The tree of last values needs disk once it outgrows its cache, at about 16,000 rows here. */
@Tag("slow")
class LastValuesAtTheFloorTest {
  private static final long FLOOR_BYTES = 8 << 20;
  private static final int VALUES = 20_000;

  private final CapturedLog log = new CapturedLog();
  private final Clerk clerk = new Clerk("diskFloor=8MB&lastValueKey=JMSTimestamp");

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  private void fillAndStop() {
    try (var session = new LinkSession(clerk.broker())) {
      for (int number = 0; number < VALUES + 100; number++) {
        session.send("q", number % VALUES, true, 1);
        if (number % 100 == 99) {
          session.commit();
        }
      }
    }
    clerk.broker().close();
  }

  private void assertDrains() {
    try (var session = new LinkSession(clerk.broker())) {
      assertThat(session.drain("q", () -> {})).hasSize(VALUES).endsWith(98L, 99L).startsWith(100L);
    }
  }

  @Test
  void aLastValueQueueCanBeConsumedAfterAStartAtTheFloor() {
    fillAndStop();
    clerk.machine.disk.leaveFree(FLOOR_BYTES);
    clerk.start();
    assertDrains();
  }

  @Test
  void wellBelowTheFloorItSaysWhyItCannotDeliverAndRecoversWithRoom() {
    fillAndStop();
    clerk.machine.disk.leaveFree(FLOOR_BYTES / 2);
    clerk.start();
    for (int step = 0; step < 100; step++) {
      clerk.machine.background().pass(Duration.ofMillis(1)); // It indexes the backlog.
    }
    try (var session = new LinkSession(clerk.broker())) {
      assertThatThrownBy(() -> session.poll("q"))
          .hasMessageContainingAll("lastValueKey=JMSTimestamp", "diskFloor");
    }
    clerk.machine.disk.leaveFree(20 * FLOOR_BYTES);
    clerk.machine.clock.advance(Duration.ofSeconds(11));
    assertDrains();
  }
}
