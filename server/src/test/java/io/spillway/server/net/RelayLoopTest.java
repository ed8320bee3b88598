package io.spillway.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RelayLoopTest {
  private final Workers workers = new Workers();
  private final EventLoopGroup group = RelayLoop.group(1, workers);
  private final RelayLoop loop = (RelayLoop) group.next();
  private final Semaphore gate = new Semaphore(0);

  RelayLoopTest() {
    loop.submit(() -> {}).syncUninterruptibly(); // A loop starts with its first task.
  }

  @AfterEach
  void stop() {
    gate.release(100);
    shutDown();
    workers.close();
  }

  private void shutDown() {
    group.shutdownGracefully(0, 1, TimeUnit.MINUTES).syncUninterruptibly();
  }

  private boolean nextErrandIsOnLoop() {
    var onLoop = new CompletableFuture<Boolean>();
    loop.runSoon(onLoop::complete);
    return onLoop.join();
  }

  private void stallAnErrand() throws InterruptedException {
    var stalled = new CountDownLatch(1);
    loop.runSoon(
        onLoop -> {
          stalled.countDown();
          gate.acquireUninterruptibly();
        });
    stalled.await();
  }

  @Test
  void aStalledErrandHoldsUpNeitherTimersNorOtherErrands() throws Exception {
    stallAnErrand();

    assertThat(loop.schedule(() -> loop.inEventLoop(), 1, TimeUnit.MILLISECONDS).get()).isTrue();
    assertThat(nextErrandIsOnLoop()).isFalse();

    gate.release();
    await().atMost(Duration.ofMinutes(2)).until(this::nextErrandIsOnLoop);
  }

  @Test
  void anErrandMayNotTouchTheChannels() {
    var inEventLoop = new CompletableFuture<Boolean>();
    loop.runSoon(onLoop -> inEventLoop.complete(loop.inEventLoop()));

    assertThat(inEventLoop.join()).isFalse();
  }

  @Test
  void itOutlivesAnError() throws Exception {
    var thrown = new CountDownLatch(1);
    loop.runSoon(
        onLoop -> {
          Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> thrown.countDown());
          throw new StackOverflowError();
        });
    thrown.await();

    assertThat(loop.submit(() -> loop.inEventLoop()).get()).isTrue();
  }

  @Test
  void itWaitsForAThreadThatTheSystemRefusesAtFirst() throws Exception {
    var refusals = new AtomicInteger(3);
    var scarce =
        new Workers(
            task -> {
              if (refusals.getAndDecrement() > 0) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              return new Thread(task);
            });
    EventLoopGroup starved = RelayLoop.group(1, scarce);
    try {
      assertThat(starved.submit(refusals::get).get()).isNegative();
    } finally {
      starved.shutdownGracefully(0, 1, TimeUnit.MINUTES).sync();
      scarce.close();
    }
  }

  @Test
  void itShutsDownDuringAStalledErrandAndStillRunsLaterOnes() throws Exception {
    stallAnErrand();
    shutDown();

    assertThat(nextErrandIsOnLoop()).isFalse();
  }

  @Test
  void tasksNeverOverlapWhileTheLoopChangesHands() throws Exception {
    int count = 40;
    var done = new CountDownLatch(2 * count);
    var inside = new AtomicInteger();
    var mostInside = new AtomicInteger();
    for (int i = 0; i < count; i++) {
      long pauseNanos = TimeUnit.MILLISECONDS.toNanos(i % 25);
      var begun = new CountDownLatch(1);
      loop.syncSoon(
          onLoop -> {
            begun.countDown();
            LockSupport.parkNanos(pauseNanos);
            done.countDown();
          });
      loop.execute(
          () -> {
            mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
            LockSupport.parkNanos(pauseNanos / 4);
            inside.decrementAndGet();
            done.countDown();
          });
      begun.await();
    }
    done.await();

    assertThat(mostInside).hasValue(1);
  }
}
