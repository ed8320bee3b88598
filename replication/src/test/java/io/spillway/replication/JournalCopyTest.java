package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.journal.Position;
import io.spillway.journal.SegmentCopy;
import io.spillway.journal.SyncedSegments;
import io.spillway.platform.Platform;
import io.spillway.store.CopiedStore;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.StoredQueue;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Copies a journal in rounds, as a node that catches up does, while it is written and reclaimed.
 */
class JournalCopyTest {
  private static final Platform PLATFORM = Platform.system();

  private final List<Long> positionsRead = new ArrayList<>();
  private MessageStore source;
  private StoreOptions copy;
  private int readsBeforeCrash = Integer.MAX_VALUE;

  @BeforeEach
  void open(@TempDir Path root) {
    source =
        MessageStore.open(
            PLATFORM, StoreOptions.durable(root.resolve("source"), 64 << 10, 256), DiskLimits.NONE);
    copy = StoreOptions.durable(root.resolve("copy"), 64 << 10, 256);
  }

  @AfterEach
  void close() {
    source.close();
  }

  private void define(long firstId, long lastId) {
    for (long id = firstId; id <= lastId; id++) {
      source.follow(
          source.lastAppend() + 1, List.of(new DefineCommand(id, ByteBuffer.allocate(20_000))));
    }
  }

  private byte[] read(long position, int limit) {
    if (readsBeforeCrash-- == 0) {
      throw new IllegalStateException("killed");
    }
    positionsRead.add(position);
    return source.syncedSegments().read(position, Math.min(limit, 30_000));
  }

  /** Makes rounds as a node that has just started does, until one is complete. */
  private void catchUp() {
    var segments = new SegmentCopy(PLATFORM.disk(), copy.journalDirectory());
    SyncedSegments.Extent extent;
    do {
      extent = source.syncedSegments().extent();
    } while (!segments.extendTo(extent, this::read));
    CopiedStore.index(PLATFORM, copy, extent.end());
  }

  private void assertCopyIsEqual() {
    try (var copied = MessageStore.open(PLATFORM, copy, DiskLimits.NONE)) {
      assertThat(copied.recovery().replayedCommands()).isZero();
      assertThat(copied.lastAppend()).isEqualTo(source.lastAppend());
      assertThat(copied.queues()).containsExactlyInAnyOrderElementsOf(source.queues());
    }
  }

  @Test
  void aCopyThatWasInterruptedGoesOnFromItsLastSegment() {
    define(1, 18);
    readsBeforeCrash = 13;
    assertThatThrownBy(this::catchUp).hasMessage("killed");
    int reached = Position.segment(positionsRead.get(12));
    positionsRead.clear();

    catchUp();

    assertThat(reached).isGreaterThan(3);
    assertThat(positionsRead).allMatch(position -> Position.segment(position) >= reached);
    assertCopyIsEqual();
  }

  @Test
  void aCopyFollowsWhatTheSourceReclaimsBetweenRounds() {
    define(1, 18);
    catchUp();
    long start = source.syncedSegments().extent().start();
    for (long id = 2; id <= 17; id++) {
      source.follow(source.lastAppend() + 1, List.of(new DeleteCommand(id)));
    }
    source.wakeMaintenance();
    TestCluster.awaitThat("reclaim", () -> source.syncedSegments().extent().start() > start);
    assertThat(source.syncedSegments().read(start, 100)).isNull();
    source.seal();

    catchUp();

    assertThat(source.queues()).extracting(StoredQueue::id).containsExactlyInAnyOrder(1L, 18L);
    assertCopyIsEqual();
  }
}
