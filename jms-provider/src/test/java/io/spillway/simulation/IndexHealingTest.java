package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.storage.StorageTier;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever interrupts a change to an index, nothing is lost and no restart is needed. */
@Tag("slow")
class IndexHealingTest {
  private final CapturedLog log = new CapturedLog();

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"JOURNAL", "SPILL"})
  void anErrorWhilePendingChangesReachTheTreeLosesNoEntry(StorageTier home) {
    var fixture = new StoreFixture(home, "diskFloor=0");
    long queue = fixture.defineQueue();
    List<Long> keys = fixture.add(queue, 500, 10);
    fixture.closeAndStart(); // So that the tree's pages have to be read.
    fixture.remove(queue, keys.remove(0));
    keys.addAll(fixture.add(queue, 50, 10));
    fixture.disk.interfere(
        (operation, path) -> {
          if (operation == Operation.READ && path.endsWith("index.pages")) {
            throw new OutOfMemoryError("staged");
          }
          return Verdict.PROCEED;
        });
    assertThatThrownBy(() -> fixture.entries(queue)).isInstanceOf(OutOfMemoryError.class);
    fixture.disk.interfere(Interference.NONE);

    fixture.background.rest();

    assertThat(fixture.keys(queue)).isEqualTo(keys);
    assertThat(fixture.storage.fault()).isEmpty();
    fixture.closeAndStart();
    assertThat(fixture.keys(queue)).isEqualTo(keys);
  }

  @Test
  void aSpillIndexThatCouldNotBeWrittenHealsAndBringsNothingBack() {
    var fixture = new StoreFixture(StorageTier.SPILL, "diskFloor=0&memoryLimit=1MB");
    long queue = fixture.defineQueue();
    List<Long> keys = fixture.add(queue, 100, 10);
    fixture.remove(queue, keys.remove(7));
    fixture.disk.interfere(failingWritesTo("index.pages"));
    assertThatThrownBy(
            () -> {
              while (keys.size() < 100_000) {
                keys.add(fixture.add(queue, 10));
              }
            })
        .hasMessageContaining("index.pages");
    assertThat(fixture.storage.fault().orElseThrow()).contains("cannot be rebuilt yet");

    fixture.disk.interfere(Interference.NONE);

    assertThat(fixture.keys(queue)).isEqualTo(keys);
    assertThat(fixture.storage.fault()).isEmpty();
  }

  @Test
  void aSpillIndexThatIsFoundDamagedAtAStartIsRebuilt() {
    var fixture = new StoreFixture(StorageTier.SPILL, "diskFloor=0");
    long queue = fixture.defineQueue();
    List<Long> keys = fixture.add(queue, 100, 2000);
    fixture.remove(queue, keys.remove(7));
    fixture.storage.seal();
    fixture.storage.close();
    fixture.disk.inode(Machine.SPILL.resolve("index/index.pages")).truncate(4096);

    fixture.start();

    assertThat(fixture.keys(queue)).isEqualTo(keys);
  }

  @Test
  void discardingSpillFilesAfterACrashLeavesOtherScratchFilesAlone() {
    var fixture = new StoreFixture(StorageTier.SPILL, "diskFloor=0");
    fixture.add(fixture.defineQueue(), 10, 10);
    fixture.disk.createDirectories(Machine.SPILL.resolve("duplicate-ids"));
    fixture.disk.open(Machine.SPILL.resolve("duplicate-ids/index.pages")).close();
    fixture.disk.kill();

    fixture.start();

    assertThat(fixture.disk.list(Machine.SPILL)).containsExactly("duplicate-ids");
  }

  @Test
  void lookUpTreesThatACrashLeavesAreNotReportedAsLostMessages() {
    var fixture = new StoreFixture(StorageTier.JOURNAL, "diskFloor=0");
    fixture.disk.createDirectories(Machine.SPILL.resolve("lookup"));
    fixture.disk.open(Machine.SPILL.resolve("lookup/index.pages")).close();
    fixture.disk.kill();

    fixture.start();

    assertThat(fixture.disk.list(Machine.SPILL)).isEmpty();
    assertThat(log.take()).doesNotContain("Discarding");
  }

  @Test
  void aJournalThatRefusesWritesIsNoCauseForARebuild() {
    var fixture = new StoreFixture(StorageTier.JOURNAL, "diskFloor=0");
    long queue = fixture.defineQueue();
    List<Long> keys = new ArrayList<>();
    fixture.disk.interfere(failingWritesTo("0000000001.log"));
    assertThatThrownBy(
            () -> {
              while (keys.size() < 100) {
                keys.add(fixture.add(queue, 1 << 20));
              }
            })
        .hasMessageContaining("0000000001.log");
    assertThat(fixture.storage.fault().orElseThrow()).contains("cannot be written");

    assertThat(fixture.entries(queue)).hasSameSizeAs(keys);
    assertThat(log.take()).doesNotContain("rebuilt");
  }

  @Test
  void checkpointsThatKeepFailingAreAFaultUntilOneWorks() {
    var fixture = new StoreFixture(StorageTier.JOURNAL, "diskFloor=0");
    fixture.add(fixture.defineQueue(), 10, 10);
    fixture.disk.interfere(failingWritesTo("index.backup"));
    fixture.background.rest();
    fixture.store().wakeMaintenance();
    fixture.background.pass(Duration.ZERO);

    assertThat(fixture.storage.fault().orElseThrow())
        .contains("spillway-checkpoint", "index.backup");

    fixture.disk.interfere(Interference.NONE);
    fixture.background.rest();
    assertThat(fixture.storage.fault()).isEmpty();
  }

  @Test
  void anIdleSpillStoreFindsOutThatItsDiskWorksAgain() {
    var fixture = new StoreFixture(StorageTier.SPILL, "diskFloor=0");
    long queue = fixture.defineQueue();
    List<Long> keys = fixture.add(queue, 3, 10);
    fixture.background.rest();
    fixture.disk.interfere(failingWritesTo("0000000001.log"));
    assertThatThrownBy(() -> fixture.keys(queue)).hasMessageContaining("0000000001.log");
    assertThat(fixture.storage.fault()).isPresent();

    fixture.disk.interfere(Interference.NONE);
    fixture.background.rest();

    assertThat(fixture.storage.fault()).isEmpty();
    assertThat(fixture.keys(queue)).isEqualTo(keys);
  }

  private static Interference failingWritesTo(String name) {
    return (operation, path) ->
        operation == Operation.WRITE && path.endsWith(name) ? Verdict.FAIL : Verdict.PROCEED;
  }
}
