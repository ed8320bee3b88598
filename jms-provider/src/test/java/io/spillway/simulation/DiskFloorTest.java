package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.storage.StorageTier;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.RollbackCommand;
import io.spillway.store.index.IndexEntry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that is written at the floor can stop consuming, a checkpoint or a start. */
@Tag("slow")
class DiskFloorTest {
  private static final String OPTIONS = "diskFloor=8MB";
  private static final int TINY_BYTES = 50;

  private final CapturedLog log = new CapturedLog();

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  private final StoreFixture fixture = new StoreFixture(StorageTier.JOURNAL, OPTIONS);
  private final long queue = fixture.defineQueue();

  @Test
  void aFullVolumeOfTinyMessagesCanBeHeldGivenBackAndDrainedWithoutTheReserve() {
    List<Long> keys = fillToTheFloor(24 << 20);
    long transaction = fixture.storage.allocateSequences(1);
    for (int from = 0; from < keys.size(); from += 1000) {
      List<Long> some = keys.subList(from, Math.min(keys.size(), from + 1000));
      assertThat(fixture.storage.diskFloor().admitOptionalWrite(88L * some.size())).isTrue();
      some.forEach(key -> fixture.submit(new HoldMessageCommand(transaction, queue, key)));
    }
    giveBack(keys, 1);
    fixture.submit(new RollbackCommand(transaction));
    fixture.sync();
    fixture.disk.cutPower();
    fixture.start();
    fixture.store().finishCleanup();

    assertThat(fixture.keys(queue)).isEqualTo(keys);
    Collections.reverse(keys); // No segment comes free before the very end.
    drain(keys);
    assertThat(log.take()).doesNotContain("reserve is in use");
  }

  @Test
  void givingBackForEverCountsEachAttemptAndLeavesRoomToConsume() {
    List<Long> keys = fillToTheFloor(1 << 20);

    for (int attempt = 1; attempt <= 100; attempt++) {
      giveBack(keys, attempt);
    }

    assertThat(fixture.entries(queue)).allMatch(entry -> entry.deliveries() == 100);
    drain(keys);
    assertThat(log.take()).doesNotContain("reserve is in use");
  }

  @Test
  void writesThatAreNeverRefusedHelpReclaimAndSurvivePowerCuts() {
    List<Long> keys = fillToTheFloor(1 << 20);

    List<Command> horizons = Collections.nCopies(8, new HorizonCommand(queue, 1));
    for (int i = 1; i <= 60_000; i++) {
      fixture.store().awaitWritten(fixture.store().submit(horizons));
      if (i % 13_000 == 0) {
        fixture.disk.cutPower();
        fixture.start();
      }
    }

    assertThat(fixture.keys(queue)).isEqualTo(keys);
    drain(keys);
    assertThat(log.take()).doesNotContain("reserve is in use");
  }

  /** An earlier release let holds use up the floor and the reserve. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStoreWhoseHoldsHaveFilledTheVolumeStartsAndDrains(boolean checkpointed) {
    List<Long> keys = fixture.add(queue, 80_000, TINY_BYTES);
    long committed = hold(keys.subList(0, 10));
    fixture.submit(new CommitCommand(committed, fixture.storage.allocateSequences(1), 0));
    long prepared = hold(keys.subList(10, 20));
    fixture.submit(new DefineCommand(prepared, ByteBuffer.allocate(2)));
    long open = hold(keys.subList(20, keys.size()));
    if (checkpointed) {
      fixture.background.rest();
    }
    fixture.sync();
    fixture.disk.kill();
    fixture.disk.delete(Machine.DATA.resolve("reserve"));
    fixture.disk.leaveFree(0);

    fixture.start();
    assertThat(fixture.store().openTransactionIds()).containsExactlyInAnyOrder(prepared, open);
    fixture.submit(new RollbackCommand(open));
    fixture.store().finishCleanup();

    assertThat(fixture.keys(queue)).isEqualTo(keys.subList(10, keys.size()));
    assertThat(fixture.entries(queue)).filteredOn(IndexEntry::isHeld).hasSize(10);
    drain(keys);
  }

  private long hold(List<Long> keys) {
    long transaction = fixture.storage.allocateSequences(1);
    keys.forEach(key -> fixture.submit(new HoldMessageCommand(transaction, queue, key)));
    return transaction;
  }

  private List<Long> fillToTheFloor(long room) {
    fixture.disk.setCapacity((8 << 20) + room);
    List<Long> keys = new ArrayList<>();
    while (fixture.storage.diskFloor().admit(300)) {
      keys.add(fixture.add(queue, TINY_BYTES));
      if (keys.size() % 200 == 0) {
        fixture.background.pass(Duration.ofMillis(10));
      }
    }
    fixture.background.rest();
    return keys;
  }

  private void giveBack(List<Long> keys, int deliveries) {
    for (long key : keys) {
      fixture.store().submitReturns(List.of(new ReturnMessageCommand(queue, key, deliveries, 0)));
    }
  }

  /** Gives each remove a batch of its own, which is the most that one can cost. */
  private void drain(List<Long> keys) {
    keys.forEach(key -> fixture.store().await(fixture.remove(queue, key)));
    fixture.background.rest();
    assertThat(fixture.entries(queue)).isEmpty();
    assertThat(fixture.backgroundFailures).isEmpty();
    assertThat(fixture.storage.diskFloor().admit(300)).isTrue();
  }
}
