package io.spillway.broker.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class SendWaiterTest {
  @Test
  void withNoPlaceLeftOnlyACallThatWouldWaitIsRefused() {
    var waiter = new SendWaiter(Duration.ofHours(1), new Semaphore(0), null);

    waiter.until(SendWaiter.Resource.DUPLICATE_ID, wait -> null);

    assertThatThrownBy(
            () -> waiter.until(SendWaiter.Resource.DUPLICATE_ID, wait -> "The queue is full"))
        .hasMessageContainingAll("The queue is full", "waiting for room already");
  }

  @Test
  void aWaitThatEndsGivesItsPlaceBack() {
    var places = new Semaphore(1);
    var waiter = new SendWaiter(Duration.ofHours(1), places, null);

    waiter.until(
        SendWaiter.Resource.DUPLICATE_ID,
        wait -> places.availablePermits() == 0 ? null : "The queue is full");

    assertThat(places.availablePermits()).isOne();
  }
}
