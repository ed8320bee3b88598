package io.spillway.broker.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class PatienceTest {
  @Test
  void withNoPlaceLeftOnlyACallThatWouldWaitIsRefused() {
    var patience = new Patience(Duration.ofHours(1), new Semaphore(0));

    patience.until(() -> null, 1);

    assertThatThrownBy(() -> patience.until(() -> "The queue is full", 1))
        .hasMessageContainingAll("The queue is full", "waiting for room already");
  }

  @Test
  void aWaitThatEndsGivesItsPlaceBack() {
    var places = new Semaphore(1);
    var patience = new Patience(Duration.ofHours(1), places);

    patience.until(() -> places.availablePermits() == 0 ? null : "The queue is full", 1);

    assertThat(places.availablePermits()).isOne();
  }
}
