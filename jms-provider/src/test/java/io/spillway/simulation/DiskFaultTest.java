package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failed syncs and reads, torn records and flipped bits, each staged by hand. */
class DiskFaultTest {
  private static final String OPTIONS = "diskFloor=0&highWatermark=4";
  private static final String NAMES_A_PLACE = "at (offset|page) \\d+|format version";

  private final CapturedLog log = new CapturedLog();
  private final Clerk clerk = new Clerk(OPTIONS);
  private final SimulatedDisk disk = clerk.machine.disk;

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @Test
  void aFailedSyncIsNeverRetriedAndLosesNothingEarlier() {
    List<Long> sent = clerk.send("q", 40);
    List<Path> syncs = new ArrayList<>();
    disk.interfere(
        (operation, path) ->
            operation == Operation.SYNC && syncs.add(path) && syncs.size() == 1
                ? Verdict.FAIL
                : Verdict.PROCEED);

    assertThat(failure(() -> clerk.send("q", true)).reason()).isEqualTo(Reason.OUTCOME_UNKNOWN);
    long inDoubt = clerk.lastId();
    assertThat(failure(() -> clerk.send("q", true)).reason()).isEqualTo(Reason.UNAVAILABLE);
    clerk.rest();
    clerk.broker().close();
    assertThat(syncs).hasSize(1);

    // The page cache still shows the record that the sync dropped, and the log goes on after it.
    clerk.start();
    long later = clerk.send("q", true);
    clerk.cutPowerAndStart();
    assertThat(clerk.drain("q"))
        .isEqualTo(Stream.concat(sent.stream(), Stream.of(inDoubt, later)).toList());
  }

  @Test
  void aRecordThatCannotBeReadIsReportedAndNotSkipped() {
    List<Long> sent = clerk.send("q", 40);
    clerk.cutPowerAndStart();

    disk.interfere(failingReadsOf(clerk.machine.segments().get(0)));
    assertThat(failure(() -> clerk.drain("q"))).hasMessageContaining("0000000001.log");

    disk.interfere(Interference.NONE);
    assertThat(clerk.drain("q")).isEqualTo(sent);
  }

  @Test
  void anIndexThatCannotBeReadIsRebuilt() {
    List<Long> sent = clerk.send("q", 40);
    clerk.broker().close();
    Inode unreadable = disk.inode(Machine.PAGES);
    disk.interfere(
        (operation, path) ->
            operation == Operation.READ && disk.inode(path) == unreadable
                ? Verdict.FAIL
                : Verdict.PROCEED);

    clerk.start();

    assertThat(clerk.broker().recovery().rebuiltIndex()).isTrue();
    assertThat(clerk.drain("q")).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8, 9, 1000, Clerk.BODY_BYTES + 60})
  void aLastRecordThatIsCutShortHealsItself(int missingBytes) {
    List<Long> sent = new ArrayList<>(clerk.send("q", 40));
    clerk.send("q", true);
    disk.cutPower();
    Inode last = disk.inode(Collections.max(clerk.machine.segments()));
    last.truncate(last.contents().size() - missingBytes);

    clerk.start();
    sent.add(clerk.send("q", true));

    clerk.cutPowerAndStart();
    assertThat(clerk.drain("q")).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFlippedBitInAnOlderLiveRecordIsReportedAndTheFileKept(boolean checkpointed) {
    clerk.send("q", 100);
    if (checkpointed) {
      clerk.rest();
    }
    disk.cutPower();
    Path file = clerk.machine.segments().get(1);
    int flipped = 30_000;
    disk.inode(file).flipBit(flipped, 3);
    byte[] damaged = bytesOf(file);

    BrokerException report =
        failure(
            () -> {
              clerk.start();
              clerk.drain("q");
            });
    clerk.rest();

    assertThat(report).hasMessageContaining(file + " at offset ");
    int offset = Integer.parseInt(report.getMessage().replaceAll(".* at offset (\\d+).*", "$1"));
    assertThat(offset).isBetween(flipped - Clerk.BODY_BYTES - 200, flipped);
    assertThat(bytesOf(file)).isEqualTo(damaged);
  }

  @Test
  void aFlippedBitAnywhereIsReportedOrHealedOrHarmless() {
    for (int i = 0; i < 40; i++) {
      clerk.send("a", 2);
      clerk.send("b", true);
      clerk.send(Model.STRAGGLERS, false);
    }
    clerk.drain("b");
    clerk.broker().close();
    Audit intact = Audit.of(clerk.machine.copy(), 0);
    var random = new SplittableRandom(0);
    Set<String> results = new HashSet<>();

    for (int flip = 0; flip < 600; flip++) {
      Machine machine = clerk.machine.copy();
      Path file = flipSomeBit(machine.disk, random);
      log.take();
      results.add(resultOf(machine, file, intact));
    }

    assertThat(results).containsOnly("harmless", "healed", "reported", "discarded");
  }

  private String resultOf(Machine machine, Path flipped, Audit intact) {
    Audit audit;
    try {
      audit = Audit.of(machine, 0);
    } catch (BrokerException e) {
      assertThat(e.getMessage()).contains(flipped.toString()).containsPattern(NAMES_A_PLACE);
      assertThat(flipped.startsWith(Machine.INDEX)).as("Failed to heal: %s", e).isFalse();
      return "reported";
    }
    String logged = log.take();
    if (logged.contains("Discarding the non-persistent messages")) {
      assertThat(flipped.startsWith(Machine.SPILL)).isTrue();
      assertThat(audit.waiting().get(Model.STRAGGLERS)).isEmpty();
      assertThat(audit.waiting().get("a")).isEqualTo(intact.waiting().get("a"));
      return "discarded";
    }
    assertThat(audit).as("After a flip in %s", flipped).isEqualTo(intact);
    return logged.contains("is being rebuilt") ? "healed" : "harmless";
  }

  /** Favours the starts of sectors and of files, where the headers and lengths are. */
  private static Path flipSomeBit(SimulatedDisk target, SplittableRandom random) {
    List<Path> files =
        Stream.of(Machine.JOURNAL, Machine.INDEX, Machine.SPILL, Machine.SPILL.resolve("index"))
            .flatMap(directory -> target.list(directory).stream().map(directory::resolve))
            .filter(path -> target.inode(path) != null)
            .toList();
    Path path = files.get(random.nextInt(files.size()));
    Sectors contents = target.inode(path).contents();
    long position;
    do {
      position = random.nextLong(contents.size());
      if (random.nextInt(3) == 0) {
        position = position % 96 + (random.nextBoolean() ? 0 : position & -4096);
      }
    } while (position >= contents.size()
        || !contents.isAllocated((int) (position / Sectors.BYTES)));
    target.inode(path).flipBit(position, random.nextInt(Byte.SIZE));
    return path;
  }

  private byte[] bytesOf(Path file) {
    Sectors contents = disk.inode(file).contents();
    byte[] bytes = new byte[(int) contents.size()];
    contents.read(0, bytes, 0, bytes.length);
    return bytes;
  }

  private static Interference failingReadsOf(Path file) {
    return (operation, path) ->
        operation == Operation.READ && path.equals(file) ? Verdict.FAIL : Verdict.PROCEED;
  }

  private static BrokerException failure(Runnable call) {
    return catchThrowableOfType(BrokerException.class, call::run);
  }
}
