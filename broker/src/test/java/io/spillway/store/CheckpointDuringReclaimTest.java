package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.define;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.command.RemoveMessageCommand;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sender takes a checkpoint when too many pages are dirty, whatever reclaim is doing. */
class CheckpointDuringReclaimTest {
  private static final int SEGMENT_BYTES = 1 << 20;

  private Runnable afterNextLateRead = () -> {};

  @Test
  void theSegmentThatIsBeingReadIsNotTakenForCorrupt(@TempDir Path directory) {
    Platform system = Platform.system();
    Disk disk = WatchedDisk.around(system.disk(), this::afterDiskCall);
    var options = StoreOptions.durable(directory, SEGMENT_BYTES, 64);
    Journal journal =
        Journal.open(new Platform(disk, system.clock(), system.scheduler()), options.journal());
    LiveIndex index = new Recovery(disk, options, journal).recover();

    try (var log =
        new IndexedLog(disk, options, journal, index, new SyncedEffects(), null, () -> {})) {
      log.submit(List.of(define(QUEUE), add(10)), false);
      for (long sequence = 11; Position.segment(journal.end()) == 1; sequence++) {
        log.submit(List.of(add(sequence), new RemoveMessageCommand(QUEUE, key(sequence))), false);
      }
      var reclaimer = new SegmentReclaimer(log, journal, options, disk, DiskLimits.NONE);
      long endBefore = journal.end();
      afterNextLateRead = log.checkpointer()::checkpoint;

      reclaimer.step();

      assertThat(journal.end()).as("the end after the copies").isGreaterThan(endBefore);
      assertThat(log.checkpointer().hasUnsavedChanges()).isFalse();
      log.checkpointer().checkpoint();
      assertThat(Position.segment(journal.start())).isEqualTo(2);
    }
  }

  /** By a late read, the only live records of the segment have been copied. */
  private void afterDiskCall(String method, Object[] arguments) {
    if (method.equals("read") && (long) arguments[0] > SEGMENT_BYTES / 8) {
      Runnable action = afterNextLateRead;
      afterNextLateRead = () -> {};
      action.run();
    }
  }
}
