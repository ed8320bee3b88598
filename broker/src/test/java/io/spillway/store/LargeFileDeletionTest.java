package io.spillway.store;

import static io.spillway.platform.Disk.DELETION_PIECE_BYTES;
import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.store.command.RemoveMessageCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeFileDeletionTest {
  @TempDir Path directory;
  private final List<Long> truncations = new ArrayList<>();
  private final Disk disk =
      WatchedDisk.around(
          Platform.system().disk(),
          (method, arguments) -> {
            if (method.equals("truncate")) {
              truncations.add((Long) arguments[0]);
            }
          });

  @Test
  void aFileShrinksAPieceAtATimeAndThenGoes() {
    Path path = directory.resolve("large");
    try (DiskFile file = disk.open(path)) {
      file.write(2L * DELETION_PIECE_BYTES, new byte[10], 0, 10);
    }

    disk.deleteInPieces(path);

    assertThat(truncations).containsExactly(DELETION_PIECE_BYTES + 10L, 10L);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void theOtherNameOfALinkedFileKeepsItsBytes() throws IOException {
    Path backup = Files.write(directory.resolve("backup"), new byte[DELETION_PIECE_BYTES + 1]);

    disk.deleteInPieces(Files.createLink(directory.resolve("hard"), backup));
    disk.deleteInPieces(Files.createSymbolicLink(directory.resolve("symbolic"), backup));

    assertThat(disk.list(directory)).containsExactly("backup");
    assertThat(backup).hasSize(DELETION_PIECE_BYTES + 1);
  }

  @Test
  void aReadOnlyFileIsDeletedToo() throws IOException {
    Path file = Files.write(directory.resolve("restored"), new byte[DELETION_PIECE_BYTES + 1]);
    assertThat(file.toFile().setReadOnly()).isTrue();

    disk.deleteInPieces(file);

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aLinkedSegmentIsNotReused() throws IOException {
    try (var test = new TestStore(directory.resolve("data"))) {
      passThrough(test, 10);
      Path backup = Files.createLink(directory.resolve("backup"), test.segments().get(0));
      byte[] bytes = Files.readAllBytes(backup);

      test.maintain();
      passThrough(test, 1000);

      assertThat(backup).hasBinaryContent(bytes);
    }
  }

  /** Fills a few segments with garbage. */
  private static void passThrough(TestStore test, long first) {
    for (long sequence = first; sequence < first + 300; sequence++) {
      test.store().submit(List.of(add(sequence), new RemoveMessageCommand(QUEUE, key(sequence))));
    }
    test.commit();
  }

  @Test
  void aMissingFileStaysMissing() {
    disk.deleteInPieces(directory.resolve("missing"));

    assertThat(directory).isEmptyDirectory();
  }
}
