package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.addIn;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.index.Index;
import io.spillway.journal.JournalCorruptException;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.RemoveMessageCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
  private TestStore fixture;

  @BeforeEach
  void open(@TempDir Path directory) {
    fixture = new TestStore(directory);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void aCleanShutdownLeavesNothingToReplay() {
    fixture.commit(add(10), add(11), new HorizonCommand(QUEUE, 10));
    fixture.shutDown();
    fixture.open();

    assertThat(fixture.store().recovery()).isEqualTo(new RecoveryReport(false, 0));
    assertThat(fixture.contents()).containsExactly(10L, 11L);
    assertThat(fixture.store().queues().get(0).horizon()).isEqualTo(10);
    assertThat(fixture.store().lastNumber()).isEqualTo(11);
  }

  @Test
  void aCrashReplaysOnlyWhatFollowedTheCheckpoint() {
    fixture.commit(add(10), add(11));
    fixture.maintain();
    fixture.commit(new RemoveMessageCommand(QUEUE, key(10)), add(12));
    fixture.crashAndReopen();

    assertThat(fixture.store().recovery()).isEqualTo(new RecoveryReport(false, 2));
    assertThat(fixture.contents()).containsExactly(11L, 12L);
  }

  @Test
  void aCrashBeforeTheFirstCheckpointIsNotReportedAsARebuild() {
    fixture.commit(add(10));
    fixture.crashAndReopen();

    assertThat(fixture.store().recovery()).isEqualTo(new RecoveryReport(false, 2));
    assertThat(fixture.contents()).containsExactly(10L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void branchesThatSentOnlyToADeletedQueueMayShareTheirSequences(boolean checkpointed) {
    fixture.commit(new DeleteCommand(QUEUE));
    if (checkpointed) {
      fixture.maintain();
    }
    fixture.commit(addIn(100, 0), addIn(101, 0));
    fixture.commit(new CommitCommand(100, 200, 0), new CommitCommand(101, 200, 0));
    fixture.crashAndReopen();

    assertThat(fixture.store().queues()).isEmpty();
    fixture.commit(TestStore.define(QUEUE), add(300));
    assertThat(fixture.contents()).containsExactly(300L);
  }

  @Test
  void aDamagedIndexIsRebuiltFromTheJournal() throws IOException {
    fixture.commit(add(10), add(11), new RemoveMessageCommand(QUEUE, key(10)));
    fixture.shutDown();
    Files.writeString(fixture.options.indexDirectory().resolve("index.pages"), "not an index");
    fixture.open();

    assertThat(fixture.store().recovery().rebuiltIndex()).isTrue();
    assertThat(fixture.contents()).containsExactly(11L);
  }

  @Test
  void anotherStoresIndexIsNotTrusted(@TempDir Path elsewhere) throws IOException {
    var other = new TestStore(elsewhere);
    other.commit(add(77));
    other.shutDown();
    fixture.commit(add(10));
    fixture.shutDown();
    Files.write(
        fixture.options.indexDirectory().resolve("index.pages"),
        Files.readAllBytes(other.options.indexDirectory().resolve("index.pages")));
    fixture.open();

    assertThat(fixture.store().recovery().rebuiltIndex()).isTrue();
    assertThat(fixture.contents()).containsExactly(10L);
  }

  @Test
  void aLostLastSegmentIsCorruption() throws IOException {
    for (long sequence = 10; fixture.segments().size() < 2; sequence++) {
      fixture.commit(add(sequence));
    }
    fixture.shutDown();
    Files.delete(fixture.segments().get(1));

    assertThatThrownBy(fixture::open).isInstanceOf(JournalCorruptException.class);
  }

  @Test
  void aCommittedTransactionReachesItsQueueAndAnOpenOneStaysApart() {
    fixture.commit(addIn(5, 0), addIn(5, 1), addIn(6, 2));
    fixture.maintain();
    fixture.commit(new CommitCommand(5, 100, 2));
    fixture.crashAndReopen();

    assertThat(fixture.contents()).containsExactly(0L, 1L);
    assertThat(fixture.store().entry(QUEUE, key(101))).isPresent();
    assertThat(fixture.store().openTransactionIds()).containsExactly(6L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void randomTrafficSurvivesCheckpointsCrashesAndLostIndexes(long seed) {
    var random = new Random(seed);
    List<Long> expected = new ArrayList<>();
    for (long sequence = 10; sequence < 1500; sequence++) {
      if (!expected.isEmpty() && random.nextInt(100) < 48) {
        long removed = expected.remove(random.nextInt(expected.size()));
        fixture.store().submit(List.of(new RemoveMessageCommand(QUEUE, key(removed))));
      } else {
        expected.add(sequence);
        fixture.store().submit(List.of(add(sequence)));
      }
      if (random.nextInt(100) == 0) {
        fixture.maintain();
      }
      if (random.nextInt(200) == 0) {
        fixture.store().await(fixture.store().end());
        fixture.close();
        if (random.nextBoolean()) {
          Index.delete(fixture.platform.disk(), fixture.options.indexDirectory());
        }
        fixture.open();
        assertThat(fixture.contents()).isEqualTo(expected);
      }
    }
    assertThat(fixture.contents()).isEqualTo(expected);
  }
}
