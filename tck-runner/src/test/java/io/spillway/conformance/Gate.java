package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Holds a listener in the middle of its work. */
final class Gate {
  private final CountDownLatch reached = new CountDownLatch(1);
  private final CountDownLatch opened = new CountDownLatch(1);

  void pass() throws InterruptedException {
    reached.countDown();
    opened.await();
  }

  void awaitArrival() throws InterruptedException {
    assertThat(reached.await(Conformance.PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .as("a listener reached the gate")
        .isTrue();
  }

  void open() {
    opened.countDown();
  }
}
