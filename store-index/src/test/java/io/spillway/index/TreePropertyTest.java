package io.spillway.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index.Safety;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TreePropertyTest {
  private final Disk disk = Platform.system().disk();
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"DOUBLE_WRITE,1,1", "DOUBLE_WRITE,2,64", "SCRATCH,3,1", "SCRATCH,4,64"})
  @Tag("slow")
  void treesEqualTreeMapsThroughCutsCompactionAndReopening(
      Safety safety, int seed, int cachePages) {
    var random = new Random(seed);
    Index index = Index.open(disk, directory, safety, cachePages);
    Model model = new Model().attach(index);
    for (int round = 0; round < 250; round++) {
      model.work(random, round % 5 == 0 ? 10_000 : 300);
      byte[] state = {(byte) round};
      switch (random.nextInt(25)) {
        case 0 -> index.compactOffline(state);
        case 1, 2 -> index.freeze(state).write();
        case 3 -> {
          index.freeze(state).write();
          index.close();
          index = Index.open(disk, directory, safety, cachePages);
          assertThat(index.state()).isEqualTo(state);
          model.attach(index).checkEverything();
        }
        default -> {}
      }
    }
    model.checkEverything();
    index.close();
  }

  @ParameterizedTest
  @EnumSource(Safety.class)
  void treesCanBeUsedWhileAnotherThreadWritesASnapshotOrCompactsTheFile(Safety safety) {
    var random = new Random(5);
    Model model = new Model();
    for (int session = 0; session < 5; session++) {
      try (Index index = Index.open(disk, directory, safety, 4)) {
        model.attach(index).checkEverything();
        Model atCut = model;
        for (int cut = 0; cut < 8; cut++) {
          model.work(random, 5000);
          atCut = model.copy();
          workDuring(index.freeze(new byte[0])::write, model, random);
          if (cut % 3 == 0) {
            workDuring(index.beginOnlineCompaction(), model, random);
          }
        }
        model.checkEverything();
        if (safety == Safety.SCRATCH) {
          index.freeze(new byte[0]).write();
        } else {
          model = atCut;
        }
      }
    }
  }

  private static void workDuring(Runnable task, Model model, Random random) {
    var running = CompletableFuture.runAsync(task);
    do {
      model.work(random, 200);
    } while (!running.isDone());
    running.join();
  }
}
