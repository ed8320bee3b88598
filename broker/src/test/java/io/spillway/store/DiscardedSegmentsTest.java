package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.journal.Position;
import io.spillway.platform.Platform;
import io.spillway.store.command.RemoveMessageCommand;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backlog has been drained, so that one checkpoint discards many segments. */
class DiscardedSegmentsTest {
  private static final int SEGMENT_BYTES = 4 << 20;
  private static final int SEGMENTS = 12;

  @TempDir Path directory;
  private TestStore test;
  private volatile Runnable atNextDeletion = () -> {};
  private long sequence = 10;

  @BeforeEach
  void drainABacklog() {
    var disk = WatchedDisk.around(Platform.system().disk(), this::afterDiskCall);
    test = new TestStore(directory, SEGMENT_BYTES, disk);
    long first = sequence;
    while (Position.segment(test.store().end()) < SEGMENTS) {
      test.store().submit(List.of(add(sequence++)));
    }
    for (long sent = first; sent < sequence; sent++) {
      test.store().submit(List.of(new RemoveMessageCommand(QUEUE, key(sent))));
    }
    while (test.segments().size() == SEGMENTS) {
      assertThat(test.maintainOneStep()).isZero();
    }
  }

  @AfterEach
  void close() {
    test.close();
  }

  @Test
  void eachStepRemovesOneFile() {
    for (int left = SEGMENTS - 1; left > 1; left--) {
      assertThat(test.segments()).hasSize(left);
      assertThat(test.maintainOneStep() == 0).as("more to do").isEqualTo(left > 2);
    }
    assertThat(test.segments()).hasSize(1);
  }

  @Test
  void aLightSenderDoesNotWaitForASlowDeletion() {
    long first = sequence;
    atNextDeletion =
        () -> CompletableFuture.runAsync(() -> send(300)).orTimeout(30, TimeUnit.SECONDS).join();

    test.maintain();

    assertThat(test.contents()).isEqualTo(LongStream.range(first, first + 300).boxed().toList());
  }

  @Test
  void aHeavySenderRemovesFilesItself() {
    send(3000);

    assertThat(test.segments()).hasSizeLessThanOrEqualTo(5);
  }

  @Test
  void anOrderlyCloseRemovesThemAll() {
    test.shutDown();

    assertThat(test.segments()).hasSize(1);
  }

  @Test
  void aStartAfterACrashRemovesThemAll() {
    long last = sequence;
    send(1);

    test.crashAndReopen();

    assertThat(test.segments()).hasSize(1);
    assertThat(test.contents()).containsExactly(last);
  }

  private void send(int messages) {
    for (int i = 0; i < messages; i++) {
      test.store().submit(List.of(add(sequence++)));
    }
    test.commit();
  }

  private void afterDiskCall(String method, Object[] arguments) {
    if (method.equals("deleteInPieces")) {
      Runnable once = atNextDeletion;
      atNextDeletion = () -> {};
      once.run();
    }
  }
}
