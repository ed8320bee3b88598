package io.spillway.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.RepeatedTest;

class KeepAliveTest {
  /** A servlet container looks for leaked threads as soon as the factory has been closed. */
  @RepeatedTest(20)
  void itsThreadHasEndedWhenItsCloseReturns() {
    Set<Thread> earlier = Thread.getAllStackTraces().keySet();
    var keepAlive = new KeepAlive();
    keepAlive.connectionOpened();
    List<Thread> started =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().endsWith("keep-alive") && !earlier.contains(thread))
            .toList();
    Thread thread = started.get(0);

    keepAlive.close();
    boolean alive = thread.isAlive();

    assertThat(alive).isFalse();
  }
}
