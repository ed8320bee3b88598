package io.spillway.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.spillway.index.Index.Safety;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IndexTest {
  private static final byte[] NO_STATE = {};

  /** Of the two key and three value words that these tests use. */
  private static final int ROWS_PER_LEAF = 102;

  private final Disk disk = Platform.system().disk();
  @TempDir Path directory;

  @Test
  void nothingReachesTheDiskBeforeACut() {
    try (Index index = open()) {
      append(index.tree(1, 2, 3), 0, 0, 50_000);
      assertThat(index.state()).isEmpty();
    }
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(Safety.class)
  @Tag("slow")
  void theFileDoesNotGrowWithMessagesPassed(Safety safety) {
    try (Index index = Index.open(disk, directory, safety, 16)) {
      Tree queue = index.tree(1, 2, 3);
      append(queue, 0, 0, 20_000);
      for (long head = 0; head < 1_000_000; head += 10_000) {
        append(queue, 0, head + 20_000, 10_000);
        take(queue, head, 10_000);
        index.freeze(NO_STATE).write();
      }
      long mostPagesAtOnce = 30_000 / ROWS_PER_LEAF + 10;
      assertThat(directory.resolve("index.pages")).hasSize(index.fileBytes());
      assertThat(index.fileBytes()).isLessThan(Metadata.OFFSET + mostPagesAtOnce * Page.BYTES);
    }
  }

  @Test
  void interleavedRangesFillTheirPages() {
    try (Index index = open()) {
      Tree queue = index.tree(1, 2, 3);
      for (int sequence = 0; sequence < 100 * ROWS_PER_LEAF; sequence++) {
        for (int priority = 0; priority < 10; priority++) {
          append(queue, priority, sequence, 1);
        }
      }
      assertThat(index.dirtyPages()).isBetween(1000, 1040);
    }
  }

  @Test
  void sparseNeighboursMerge() {
    try (Index index = open()) {
      Tree queue = index.tree(1, 2, 3);
      append(queue, 0, 0, 1000 * ROWS_PER_LEAF);
      for (int leaf = 0; leaf < 1000; leaf++) {
        take(queue, (long) leaf * ROWS_PER_LEAF, ROWS_PER_LEAF - 2);
      }
      assertThat(index.dirtyPages()).isLessThan(60);
    }
  }

  @Test
  void emptyTreesOwnNoPages() {
    try (Index index = open()) {
      for (long id = -2000; id < 2000; id++) {
        append(index.tree(id, 2, 3), 0, id, 1);
      }
      index.compactOffline(NO_STATE);
      for (long id = -2000; id < 2000; id++) {
        take(index.tree(id, 2, 3), id, 1);
      }
      index.compactOffline(NO_STATE);
      assertThat(index.fileBytes()).isEqualTo(Metadata.OFFSET + Page.BYTES);
    }
  }

  @Test
  void clearingReadsNoLeavesAndChangesFewPages() {
    var counting = new CrashingDisk(0);
    try (Index index = Index.open(counting, directory, Safety.DOUBLE_WRITE, 4)) {
      Tree queue = index.tree(1, 2, 3);
      append(queue, 0, 0, 2000 * ROWS_PER_LEAF);
      index.freeze(NO_STATE).write();
      long fullBytes = index.fileBytes();
      int readsBefore = counting.reads();

      queue.clear();

      assertThat(counting.reads() - readsBefore).isLessThan(20);
      assertThat(index.dirtyPages()).isLessThan(6);
      append(queue, 0, 0, 2000 * ROWS_PER_LEAF);
      index.freeze(NO_STATE).write();
      assertThat(index.fileBytes()).isEqualTo(fullBytes);
    }
  }

  @Test
  void aScratchIndexStaysWithinItsCacheAndHasNoBackup() {
    try (Index index = Index.open(disk, directory, Safety.SCRATCH, 32)) {
      append(index.tree(1, 2, 3), 0, 0, 200_000);
      assertThat(index.dirtyPages()).isLessThan(32);
      index.freeze(NO_STATE).write();
    }
    assertThat(disk.list(directory)).containsExactly("index.pages");
  }

  @Test
  void compactionShrinksAMostlyFreeFile() {
    try (Index index = open()) {
      Tree queue = index.tree(1, 2, 3);
      append(queue, 0, 0, 500_000);
      index.freeze(NO_STATE).write();
      assertThat(index.isMostlyFree(0)).isFalse();
      take(queue, 0, 490_000);
      assertThat(index.isMostlyFree(0)).isTrue();
      assertThat(index.isMostlyFree(index.fileBytes())).isFalse();

      index.compactOffline(NO_STATE);

      assertThat(index.isMostlyFree(0)).isFalse();
      assertThat(directory.resolve("index.pages").toFile().length()).isLessThan(2 << 20);
      take(queue, 490_000, 10_000);
      assertThat(queue.isEmpty()).isTrue();
    }
  }

  @Test
  void anOnlineCompactionLeavesOutTheFreePagesWhichCanBeUsedAgain() {
    try (Index index = open()) {
      Tree queue = index.tree(1, 2, 3);
      append(queue, 0, 0, 500_000);
      index.freeze(NO_STATE).write();
      take(queue, 0, 490_000);
      index.freeze(NO_STATE).write();
      assertThat(index.isMostlyFree(0) && index.gainsFromOnlineCompaction()).isTrue();

      index.beginOnlineCompaction().run();

      assertThat(index.isMostlyFree(0)).isFalse();
      assertThat(directory.resolve("index.pages").toFile().length()).isLessThan(2 << 20);
      append(queue, 0, 500_000, 100_000);
      index.freeze(NO_STATE).write();
    }
    try (Index index = open()) {
      take(index.tree(1, 2, 3), 490_000, 110_000);
      assertThat(index.tree(1, 2, 3).isEmpty()).isTrue();
    }
  }

  @Test
  @Tag("full-size")
  void pagesBeyondTheFirstSliceOfTheRecordTableAreFound() {
    int rows = 270_000 * 56;
    try (Index index = open()) {
      Tree tree = index.tree(1, 3, 6);
      long[] row = new long[9];
      for (; row[0] < rows; row[0]++) {
        tree.put(row);
        if (index.dirtyPages() > 20_000) {
          index.freeze(NO_STATE).write();
        }
      }
      index.freeze(NO_STATE).write();
    }
    try (Index index = open()) {
      // The cut between the passes hands the reading over to MapDB.
      for (int pass = 0; pass < 2; pass++) {
        Tree tree = index.tree(1, 3, 6);
        for (long[] row = new long[9]; row[0] < rows; row[0] += 56) {
          assertThat(tree.get(row)).isTrue();
        }
        index.freeze(NO_STATE).write();
      }
    }
  }

  @Test
  void misuseIsRefusedAndChangesNothing() {
    Index index = open();
    Tree tree = index.tree(1, 2, 3);
    assertThatIllegalArgumentException().isThrownBy(() -> index.tree(1, 4, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> tree.put(new long[4]));
    assertThatIllegalArgumentException().isThrownBy(() -> tree.scan(new long[2], new long[9], 2));
    assertThatIllegalArgumentException().isThrownBy(() -> index.freeze(new byte[1025]));
    PageSnapshot cut = index.freeze(new byte[1024]);
    assertThatIllegalStateException().isThrownBy(() -> index.freeze(NO_STATE));
    assertThatIllegalStateException().isThrownBy(() -> index.compactOffline(NO_STATE));
    assertThat(tree.isEmpty()).isTrue();
    index.close();
    assertThatIllegalStateException().isThrownBy(tree::isEmpty);
    assertThatIllegalStateException().isThrownBy(cut::write);
    assertThat(directory).isEmptyDirectory();
  }

  private Index open() {
    return Index.open(disk, directory, Safety.DOUBLE_WRITE, 64);
  }

  private static void append(Tree queue, long priority, long first, int count) {
    for (long sequence = first; sequence < first + count; sequence++) {
      queue.put(new long[] {priority, sequence, ~sequence, 0, 0});
    }
  }

  private static void take(Tree queue, long first, int count) {
    long intact = 0;
    for (long sequence = first; sequence < first + count; sequence++) {
      long[] row = {0, sequence, 0, 0, 0};
      intact += queue.remove(row) && row[2] == ~sequence ? 1 : 0;
    }
    assertThat(intact).isEqualTo(count);
  }
}
