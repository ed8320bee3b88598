package io.spillway.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TurnQueueTest {
  private static final long NEVER_NANOS = TimeUnit.HOURS.toNanos(1);
  private static final long SOON_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final AtomicInteger threadsAskedFor = new AtomicInteger();
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final List<Integer> ran = new CopyOnWriteArrayList<>();
  private TurnQueue turns;

  private void start(int maxRunners, long maxDelayNanos) {
    turns =
        new TurnQueue(
            runner -> {
              threadsAskedFor.incrementAndGet();
              pool.execute(runner);
            },
            maxRunners,
            maxDelayNanos,
            Thread::new);
  }

  @AfterEach
  void stop() {
    release.complete(null);
    turns.close();
    pool.shutdown();
  }

  @Test
  void turnsThatArriveDuringAShortOneRunInOrderOnItsThread() {
    start(4, NEVER_NANOS);
    turns.execute(release::join);
    IntStream.range(0, 100).forEach(number -> turns.execute(() -> ran.add(number)));
    release.complete(null);

    await().until(() -> ran.size() == 100);
    assertThat(ran).isSorted();
    assertThat(threadsAskedFor).hasValue(1);
  }

  @Test
  void aLazyTurnWaitsForTheThreadOfALaterOne() {
    start(4, NEVER_NANOS);
    turns.executeLazily(() -> ran.add(1));
    assertThat(threadsAskedFor).hasValue(0);

    turns.execute(() -> ran.add(2));

    await().untilAsserted(() -> assertThat(ran).containsExactly(1, 2));
    assertThat(threadsAskedFor).hasValue(1);
  }

  @Test
  void aLazyTurnThatNoOtherFollowsRunsAfterTheDelay() {
    start(4, SOON_NANOS);
    turns.executeLazily(() -> ran.add(1));

    await().until(() -> ran.size() == 1);
  }

  @Test
  void aTurnPassesThoseThatBlockWhileAThreadIsFree() {
    start(3, SOON_NANOS);
    turns.execute(release::join);
    turns.execute(release::join);
    turns.execute(() -> ran.add(1));
    await().until(() -> ran.size() == 1);

    turns.execute(() -> ran.add(2));
    await().until(() -> ran.size() == 2);
  }

  @Test
  void noMoreThreadsAreUsedThanThePoolHas() {
    start(2, SOON_NANOS);
    IntStream.range(0, 5).forEach(number -> turns.execute(release::join));
    turns.execute(() -> ran.add(1));

    await().until(() -> threadsAskedFor.get() == 2);
    assertThat(ran).isEmpty();
    release.complete(null);
    await().until(() -> ran.size() == 1);
    assertThat(threadsAskedFor).hasValue(2);
  }

  @Test
  void aTurnThatFailsDoesNotEndItsThread() {
    start(1, NEVER_NANOS);
    turns.execute(
        () -> {
          Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> ran.add(0));
          release.join();
          throw new IllegalStateException("A turn failed.");
        });
    turns.execute(() -> ran.add(1));
    release.complete(null);

    await().untilAsserted(() -> assertThat(ran).containsExactly(0, 1));
  }
}
