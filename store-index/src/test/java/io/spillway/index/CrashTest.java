package io.spillway.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.index.Index.Safety;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CrashTest {
  private static final Path DIRECTORY = Path.of("index");

  private CrashingDisk disk = new CrashingDisk(0);

  @Test
  @Tag("slow")
  void aCrashLeavesExactlyTheLastCutOrTheOneInProgress() {
    int[] outcomes = new int[2];
    for (int seed = 0; seed < 150; seed++) {
      disk = new CrashingDisk(seed);
      var random = new Random(seed);
      Model last = new Model();
      byte[] lastState = {};
      for (int round = 0; round < 12; round++) {
        Model next = last.copy();
        byte[] nextState = {(byte) round};
        boolean returned = workAndCut(next, nextState, random);
        crashAgainDuringRecovery(random);
        try (Index index = open()) {
          if (returned || (index.state().length > 0 && index.state()[0] == round)) {
            last = next;
            lastState = nextState;
          }
          outcomes[last == next ? 1 : 0] += returned ? 0 : 1;
          assertThat(index.state()).as("seed %s, round %s", seed, round).isEqualTo(lastState);
          last.attach(index).checkEverything();
        }
      }
    }
    assertThat(outcomes[0]).as("interrupted cuts that were undone").isGreaterThan(100);
    assertThat(outcomes[1]).as("interrupted cuts that were finished").isGreaterThan(100);
  }

  /** Returns whether the cut was written before the disk failed. */
  private boolean workAndCut(Model model, byte[] state, Random random) {
    try (Index index = open()) {
      model.attach(index);
      for (int i = 0; i < 3; i++) {
        model.work(random, 400);
      }
      if (random.nextInt(5) == 0) {
        disk.failAfter(random.nextInt(14));
        return succeeds(() -> index.compactOffline(state));
      }
      PageSnapshot cut = index.freeze(state);
      if (random.nextInt(4) == 0) {
        cut.write();
        disk.failAfter(random.nextInt(16));
        compactOnlineUnlessItFails(index);
        return true;
      }
      disk.failAfter(random.nextInt(16));
      if (succeeds(cut::write)) {
        return true;
      }
      disk.failAfter(random.nextInt(3) == 0 ? random.nextInt(8) : 0);
      return succeeds(cut::write);
    }
  }

  /** Returns false if the failure has left an index that can only be closed. */
  private static boolean compactOnlineUnlessItFails(Index index) {
    try {
      succeeds(index.beginOnlineCompaction());
      return true;
    } catch (IndexDamagedException betweenTheRenames) {
      return false;
    }
  }

  private void crashAgainDuringRecovery(Random random) {
    while (true) {
      if (random.nextInt(3) == 0) {
        disk.heal();
      } else {
        disk.cutPower();
      }
      if (random.nextBoolean()) {
        return;
      }
      disk.failAfter(random.nextInt(12));
      succeeds(() -> open().close());
    }
  }

  @Test
  @Tag("slow")
  void anInterruptedDeletionLeavesTheIndexWholeOrGone() {
    for (int seed = 0; seed < 400; seed++) {
      disk = new CrashingDisk(seed);
      var random = new Random(seed);
      Model[] cuts = {new Model(), new Model(), null};
      try (Index index = open()) {
        cuts[1].attach(index).work(random, 500);
        index.freeze(new byte[1]).write();
        cuts[2] = cuts[1].copy().attach(index);
        cuts[2].work(random, 500);
        disk.failAfter(random.nextInt(8));
        succeeds(index.freeze(new byte[2])::write);
      }
      disk.failAfter(random.nextInt(9));
      boolean deleted = succeeds(() -> Index.delete(disk, DIRECTORY));
      crashAgainDuringRecovery(random);
      if (deleted) {
        assertThat(disk.list(DIRECTORY)).isEmpty();
      }
      try (Index index = open()) {
        cuts[index.state().length].attach(index).checkEverything();
      }
    }
  }

  @Test
  void aCutOrCompactionThatMetAFullDiskCanBeTriedAgain() {
    for (int steps = 0; steps < 40; steps++) {
      disk = new CrashingDisk(steps);
      var random = new Random(steps);
      Model model = new Model();
      try (Index index = open()) {
        model.attach(index).work(random, 3000);
        PageSnapshot cut = index.freeze(new byte[1]);
        disk.failAfter(steps / 2);
        succeeds(cut::write);
        model.work(random, 3000);
        disk.heal();
        cut.write();

        disk.failAfter(steps / 2);
        succeeds(() -> index.compactOffline(new byte[2]));
        model.work(random, 3000);
        disk.heal();
        index.freeze(new byte[3]).write();
      }
      disk.cutPower();
      try (Index index = open()) {
        assertThat(index.state()).hasSize(3);
        model.attach(index).checkEverything();
        assertThat(disk.list(DIRECTORY)).containsExactly("index.backup", "index.pages");
      }
    }
  }

  @Test
  void changesMadeSinceTheSnapshotSurviveAnOnlineCompactionThatFailsAtAnyStep() {
    int unusable = 0;
    for (int steps = 0; steps < 20; steps++) {
      disk = new CrashingDisk(steps);
      var random = new Random(steps);
      Model model = new Model();
      try (Index index = open()) {
        model.attach(index).work(random, 3000);
        index.freeze(new byte[1]).write();
        Model atSnapshot = model.copy();
        model.work(random, 3000);
        disk.failAfter(steps);
        boolean usable = compactOnlineUnlessItFails(index);
        disk.heal();
        if (usable) {
          model.checkEverything();
          index.freeze(new byte[2]).write();
        } else {
          unusable++;
          model = atSnapshot;
        }
      }
      disk.cutPower();
      try (Index index = open()) {
        model.attach(index).checkEverything();
        assertThat(disk.list(DIRECTORY)).isSubsetOf("index.backup", "index.pages");
      }
    }
    assertThat(unusable).isOne();
  }

  @Test
  void aScratchIndexOnAFullDiskRefusesNewRowsButCanBeDrained() {
    try (Index index = Index.open(disk, DIRECTORY, Safety.SCRATCH, 8)) {
      Tree tree = index.tree(1, 1, 0);
      disk.failAfter(10);
      long[] next = {0};
      while (succeeds(() -> tree.put(next))) {
        next[0]++;
      }
      assertThat(next[0]).isGreaterThan(10_000);
      for (long key = 0; key < next[0]; key++) {
        assertThat(tree.remove(new long[] {key})).isTrue();
      }
      assertThat(tree.isEmpty()).isTrue();
      disk.heal();
      assertThat(tree.put(next)).isTrue();
    }
  }

  @Test
  void aChangeThatFailedHalfwayIsNeverFrozen() {
    try (Index index = Index.open(disk, DIRECTORY, Safety.DOUBLE_WRITE, 1)) {
      Tree tree = index.tree(1, 1, 0);
      for (long key = 0; key < 5000; key++) {
        tree.put(new long[] {key});
      }
      index.freeze(new byte[0]).write();
      tree.get(new long[] {0});
      disk.failReads();
      assertThatThrownBy(tree::clear).isInstanceOf(IndexDamagedException.class);
      disk.heal();
      assertThatThrownBy(() -> index.freeze(new byte[0])).isInstanceOf(IndexDamagedException.class);
    }
  }

  private Index open() {
    return Index.open(disk, DIRECTORY, Safety.DOUBLE_WRITE, 8);
  }

  private static boolean succeeds(Runnable action) {
    try {
      action.run();
      return true;
    } catch (UncheckedIOException e) {
      return false;
    }
  }
}
