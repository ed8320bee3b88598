package io.spillway.store;

import static io.spillway.platform.Disk.DELETION_PIECE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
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
  void aMissingFileStaysMissing() {
    disk.deleteInPieces(directory.resolve("missing"));

    assertThat(directory).isEmptyDirectory();
  }
}
