package io.spillway.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final AtomicLong appended = new AtomicLong();
  private final AtomicInteger syncs = new AtomicInteger();
  private final Semaphore disk = new Semaphore(0);
  private final Collection<String> outcomes = new ConcurrentLinkedQueue<>();
  private volatile boolean failing;

  private final GroupCommit groupCommit =
      new GroupCommit(
          () -> {
            long reached = appended.get();
            syncs.incrementAndGet();
            disk.acquireUninterruptibly();
            if (failing) {
              throw new IllegalStateException("failed");
            }
            return reached;
          },
          0);

  @Test
  void allWhoArriveDuringOneSyncShareTheNext() {
    startCallers(16);
    disk.release(100);

    await().atMost(Duration.ofMinutes(2)).until(() -> outcomes.size() == 16);
    assertThat(outcomes).containsOnly("synced");
    assertThat(syncs).hasValue(2);
  }

  @Test
  void everyWaiterLearnsOfAFailure() {
    startCallers(8);
    failing = true;
    disk.release(100);

    await().atMost(Duration.ofMinutes(2)).until(() -> outcomes.size() == 8);
    assertThat(outcomes).containsOnly("failed");
  }

  @Test
  void anInterruptNeitherEndsTheWaitNorIsLost() {
    startCallers(2).get(1).interrupt();
    disk.release(100);

    await().atMost(Duration.ofMinutes(2)).until(() -> outcomes.size() == 2);
    assertThat(outcomes).containsExactlyInAnyOrder("synced", "synced, interrupted");
  }

  /** Returns once the first is syncing and the rest are waiting for it. */
  private List<Thread> startCallers(int count) {
    List<Thread> callers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Thread caller = new Thread(this::appendAndWait);
      caller.start();
      callers.add(caller);
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(1))
          .until(() -> caller.getState() == Thread.State.WAITING);
    }
    return callers;
  }

  private void appendAndWait() {
    long position = appended.incrementAndGet();
    try {
      groupCommit.await(position);
      String outcome = groupCommit.synced() >= position ? "synced" : "returned early";
      outcomes.add(Thread.interrupted() ? outcome + ", interrupted" : outcome);
    } catch (IllegalStateException e) {
      outcomes.add(e.getMessage());
    }
  }
}
