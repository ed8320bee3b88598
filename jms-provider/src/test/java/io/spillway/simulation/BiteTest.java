package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the simulator notices when a step that durability needs has no effect on the disk. */
class BiteTest {
  private static final int MAX_SEEDS = 5;

  @Test
  void catchesARemovedJournalSync() {
    assertCaught(
        ignoring((operation, path) -> operation == Operation.SYNC && Machine.isSegment(path)),
        "was lost|must not be in|came back|journal is corrupt|rebuilt for no cause");
  }

  @Test
  void catchesARemovedDirectorySync() {
    assertCaught(
        ignoring(
            (operation, path) ->
                operation == Operation.SYNC_DIRECTORY && path.equals(Machine.JOURNAL)),
        "was lost|journal is corrupt|rebuilt for no cause");
  }

  @Test
  void catchesADisabledDoubleWrite() {
    assertCaught(
        ignoring((operation, path) -> operation == Operation.WRITE && path.equals(Machine.BACKUP)),
        "rebuilt for no cause|A rebuild gives|is damaged at page|was lost|must not be in|Branch");
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNC", "SYNC_DIRECTORY"})
  void catchesABodyFileThatWasNotSynced(Operation left) {
    assertCaught(
        ignoring((operation, path) -> operation == left && Machine.isOfBodies(path)),
        "The body file .* is (damaged|missing)");
  }

  @Test
  void catchesABodyFileThatIsNeverDeleted() {
    assertCaught(
        ignoring((operation, path) -> operation == Operation.DELETE && Machine.isOfBodies(path)),
        "There are \\d+ body files for");
  }

  @Test
  void catchesASegmentDeletedBeforeItsCheckpoint() {
    assertCaught(EarlyDeletion::new, "was lost|journal is corrupt");
  }

  /** Moves a segment's deletion to before the checkpoint that allowed it, and crashes there. */
  private static final class EarlyDeletion implements Interference {
    private final SimulatedDisk disk;
    private SimulatedDisk beforeLastAppend;
    private SimulatedDisk beforeCheckpoint;

    EarlyDeletion(SimulatedDisk disk) {
      this.disk = disk;
    }

    @Override
    public Verdict on(Operation operation, Path path) {
      if (operation == Operation.WRITE && Machine.isSegment(path)) {
        beforeLastAppend = disk.copy();
      } else if (operation == Operation.SYNC && path.equals(Machine.BACKUP)) {
        beforeCheckpoint = beforeLastAppend; // A checkpoint begins by writing out the journal.
      }
      boolean goes = operation == Operation.DELETE || operation == Operation.RENAME;
      if (!goes || !Machine.isSegment(path) || beforeCheckpoint == null) {
        return Verdict.PROCEED;
      }
      beforeCheckpoint.delete(path);
      disk.restore(beforeCheckpoint);
      beforeCheckpoint = null;
      return Verdict.CRASH;
    }
  }

  private static Function<SimulatedDisk, Interference> ignoring(BiPredicate<Operation, Path> step) {
    return disk ->
        (operation, path) -> step.test(operation, path) ? Verdict.IGNORE : Verdict.PROCEED;
  }

  /** These seeds pass on an honest disk, in {@link SimulationTest}. */
  private static void assertCaught(
      Function<SimulatedDisk, Interference> saboteur, String symptoms) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < MAX_SEEDS; seed++) {
                new Simulation(seed, Faults.Kind.NONE, new Coverage()).sabotagedBy(saboteur).run();
              }
            })
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("-Dsimulation.seed=")
        .satisfies(
            e ->
                assertThat(e.getMessage().lines().findFirst().orElseThrow())
                    .containsPattern(symptoms));
  }
}
