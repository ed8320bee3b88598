package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FullDiskTest {
  private static final long FLOOR_BYTES = 4 << 20;
  private static final String FLOOR = "diskFloor=4MB&highWatermark=4";

  private final CapturedLog log = new CapturedLog();

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @ParameterizedTest
  @CsvSource({"true, 200", "true, 300", "true, 1000", "false, 200", "false, 1000"})
  void sendingStopsAtTheFloorAndResumesOnceMessagesAreConsumed(
      boolean persistent, int roomKilobytes) {
    var clerk = new Clerk(FLOOR);
    clerk.machine.disk.setCapacity(FLOOR_BYTES + 1024L * roomKilobytes);
    clerk.rest();

    for (int round = 0; round < 5; round++) {
      List<Long> sent = sendUntilRefused(clerk, persistent);
      clerk.rest();

      assertThat(sent).as("round %s", round).isNotEmpty();
      assertThat(clerk.drain("q")).isEqualTo(sent);
      clerk.rest();
    }
    assertThat(clerk.backgroundFailures).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void consumingWorksWhileAnotherProgramTakesEveryFreeByte(boolean persistent) {
    var clerk = new Clerk(FLOOR);
    SimulatedDisk disk = clerk.machine.disk;
    List<Long> sent = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      sent.add(clerk.send("q", persistent));
    }
    clerk.rest();
    sent.add(clerk.send("q", persistent));

    // The broker has just measured the disk, so it learns of this in the middle of a record.
    disk.leaveFree(Clerk.BODY_BYTES / 2);
    sent.addAll(sendUntilRefused(clerk, persistent));
    List<Long> received =
        clerk.drain(
            "q",
            () -> {
              clerk.machine.background().pass(Duration.ofMillis(100));
              disk.leaveFree(0);
            });
    disk.leaveFree(2 * FLOOR_BYTES);

    assertThat(received).isEqualTo(sent);
    assertThat(List.of(clerk.send("q", persistent))).isEqualTo(clerk.drain("q"));
    assertThat(clerk.backgroundFailures).isEmpty();
    assertThat(log.take()).contains("is full, and its reserve is in use").doesNotContain("ERROR");
  }

  @Test
  void aBrokerStartsAndDeliversOnAVolumeWithNoFreeByte() {
    var clerk = new Clerk(FLOOR);
    clerk.rest();
    List<Long> sent = clerk.send("q", 100);
    clerk.machine.disk.cutPower();
    clerk.machine.disk.leaveFree(0);

    clerk.start();

    assertThat(sendUntilRefused(clerk, true)).isEmpty();
    assertThat(clerk.drain("q")).isEqualTo(sent);
  }

  @Test
  void reclaimFinishesWhicheverOfItsWritesFindsTheVolumeFull() {
    boolean filled = true;
    for (int write = 0; filled; write++) {
      var clerk = new Clerk(FLOOR);
      SimulatedDisk disk = clerk.machine.disk;
      clerk.rest();
      List<Long> stragglers = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        stragglers.add(clerk.send("stragglers", true));
        clerk.send("q", 30);
      }
      clerk.drain("q");
      int[] writesLeft = {write};
      disk.interfere(
          (operation, path) -> {
            if (operation == Operation.WRITE && writesLeft[0]-- == 0) {
              disk.leaveFree(0);
            }
            return Verdict.PROCEED;
          });

      clerk.rest();
      filled = writesLeft[0] < 0;

      assertThat(clerk.machine.segments()).hasSizeLessThanOrEqualTo(3);
      assertThat(clerk.backgroundFailures).isEmpty();
      clerk.cutPowerAndStart();
      assertThat(clerk.drain("stragglers")).isEqualTo(stragglers);
      assertThat(clerk.drain("q")).isEmpty();
    }
  }

  @Test
  void withNoReserveAWriteThatFindsNoRoomIsFinishedOnceThereIsSome() {
    var clerk = new Clerk("diskFloor=0");
    List<Long> sent = new ArrayList<>(clerk.send("q", 3));
    clerk.machine.disk.leaveFree(Clerk.BODY_BYTES / 2);

    assertThat(refusal(clerk).reason()).isEqualTo(Reason.OUTCOME_UNKNOWN);
    sent.add(clerk.lastId());
    assertThat(refusal(clerk))
        .hasMessageContaining("No space left")
        .extracting(BrokerException::reason)
        .isEqualTo(Reason.UNAVAILABLE);
    clerk.rest();
    clerk.machine.disk.leaveFree(FLOOR_BYTES);
    clerk.rest();

    assertThat(clerk.broker().statistics("q").depth()).isEqualTo(sent.size());
    sent.add(clerk.send("q", true));
    clerk.cutPowerAndStart();
    assertThat(clerk.drain("q")).isEqualTo(sent);
  }

  @Test
  void sendsSucceedOnAVolumeThatIsNearlyFullButHasGigabytesFree() {
    var clerk = new Clerk("highWatermark=4");
    clerk.machine.disk.setCapacity(100L << 30);
    clerk.machine.disk.leaveFree(9L << 30);

    assertThat(clerk.send("q", 100)).isEqualTo(clerk.drain("q"));
  }

  private static List<Long> sendUntilRefused(Clerk clerk, boolean persistent) {
    List<Long> sent = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (sent.size() < 10_000) {
                sent.add(clerk.send("q", persistent));
                clerk.machine.background().pass(Duration.ofMillis(1));
              }
            })
        .hasMessageContaining("is at its floor (diskFloor=4MB)")
        .isInstanceOfSatisfying(
            BrokerException.class, e -> assertThat(e.reason()).isEqualTo(Reason.NO_ROOM));
    return sent;
  }

  private static BrokerException refusal(Clerk clerk) {
    return catchThrowableOfType(BrokerException.class, () -> clerk.send("q", true));
  }
}
