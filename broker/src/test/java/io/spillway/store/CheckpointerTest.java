package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.define;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sender gets far ahead of the worker, whose part the test plays. */
class CheckpointerTest {
  private static final int CACHE_PAGES = 8;
  private static final long MAX_MESSAGES = 100_000;

  @TempDir Path directory;
  private final AtomicInteger wakeUps = new AtomicInteger();
  private final AtomicInteger indexWrites = new AtomicInteger();
  private volatile Runnable atNextIndexWrite = () -> {};
  private Journal journal;
  private IndexedLog log;
  private RecoveryReport report;
  private long sent;

  @BeforeEach
  void defineQueue() {
    open();
    log.submit(List.of(define(QUEUE)), false);
    log.checkpointer().checkpoint();
    indexWrites.set(0);
  }

  @AfterEach
  void close() {
    log.close();
  }

  @Test
  void theSenderLeavesTheWriteToTheWorker() {
    sendUntilWakeUp(1);

    assertThat(indexWrites).hasValue(0);
    assertThat(log.dirtyPages()).isLessThan(CACHE_PAGES);
    assertThat(log.checkpointer().isDue()).isTrue();

    assertThat(log.checkpointer().writeFrozen()).isTrue();
    assertThat(indexWrites).hasPositiveValue();
    assertThat(log.checkpointer().writeFrozen()).isFalse();
  }

  @Test
  void sendsGoThroughWhileTheWorkerWritesWhatASenderFroze() {
    sendUntilWakeUp(1);
    long sentBefore = sent;
    atNextIndexWrite =
        () -> CompletableFuture.runAsync(this::send).orTimeout(30, TimeUnit.SECONDS).join();

    log.checkpointer().writeFrozen();

    assertThat(log.entries()).isEqualTo(sentBefore + 1);
  }

  @Test
  void theSenderWritesACheckpointThatTheWorkerNeverCameTo() {
    sendUntilWakeUp(2);

    assertThat(indexWrites).hasPositiveValue();
    assertThat(log.dirtyPages()).isLessThan(CACHE_PAGES);
  }

  @Test
  void aCrashBeforeTheWriteLosesNothing() {
    sendUntilWakeUp(1);

    crashAndReopen();

    assertThat(log.entries()).isEqualTo(sent);
    assertThat(report.replayedCommands()).isEqualTo(sent);
  }

  @Test
  void aCrashAfterTheWriteReplaysOnlyWhatFollowedTheFreeze() {
    sendUntilWakeUp(1);
    log.checkpointer().writeFrozen();

    crashAndReopen();

    assertThat(log.entries()).isEqualTo(sent);
    assertThat(report.replayedCommands()).isEqualTo(1);
  }

  private void sendUntilWakeUp(int number) {
    while (wakeUps.get() < number && sent < MAX_MESSAGES) {
      send();
    }
    assertThat(wakeUps).hasValue(number);
  }

  private void send() {
    log.submit(List.of(add(++sent)), false);
  }

  private void crashAndReopen() {
    journal.sync(journal.end());
    log.close();
    open();
  }

  private void open() {
    Platform system = Platform.system();
    Disk disk = WatchedDisk.around(system.disk(), this::afterDiskCall);
    var options = StoreOptions.durable(directory, 16 << 20, CACHE_PAGES);
    journal = Journal.open(system, options.journal());
    var recovery = new Recovery(disk, options, journal);
    LiveIndex index = recovery.recover();
    report = recovery.report();
    log =
        new IndexedLog(
            disk, options, journal, index, new SyncedEffects(), null, wakeUps::incrementAndGet);
  }

  private void afterDiskCall(String method, Object[] arguments) {
    if (method.equals("write")) {
      indexWrites.incrementAndGet();
      Runnable once = atNextIndexWrite;
      atNextIndexWrite = () -> {};
      once.run();
    }
  }
}
