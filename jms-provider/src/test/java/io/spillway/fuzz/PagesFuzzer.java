package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index;
import io.spillway.index.IndexDamagedException;
import io.spillway.index.Tree;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.NewerFormatException;
import io.spillway.platform.Platform;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/**
 * An index with any bytes changed works or is refused as damaged. The input is a list of changes: a
 * block, an offset and a value. Checksums are put right, so that the parsing behind them is met.
 */
public final class PagesFuzzer {
  private static final int PAGE = 4096;
  private static final int FIRST_PAGE_AT = 1 << 20;
  private static final int PAGES = 24;
  private static final int ROWS = 3000;
  private static final Disk DISK = Platform.system().disk();
  private static final Path DIRECTORY = Scratch.directoryFor();
  private static final Path FILE = createIndex();

  private PagesFuzzer() {}

  private static Path createIndex() {
    try (Index index = Index.open(DISK, DIRECTORY, Index.Safety.SCRATCH, 256)) {
      Tree tree = index.tree(1, 1, 1);
      LongStream.range(0, ROWS).forEach(key -> tree.put(new long[] {key, key}));
      LongStream.range(0, ROWS / 3).forEach(key -> tree.remove(new long[] {key, 0}));
      index.freeze(new byte[] {1}).write();
    }
    DISK.list(DIRECTORY).forEach(name -> DIRECTORY.resolve(name).toFile().deleteOnExit());
    return DISK.list(DIRECTORY).stream()
        .map(DIRECTORY::resolve)
        .max(Comparator.comparing(path -> path.toFile().length()))
        .orElseThrow();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Map<Long, byte[]> originals = new HashMap<>();
    try (DiskFile file = DISK.open(FILE)) {
      try {
        for (ByteBuffer changes = ByteBuffer.wrap(input); changes.remaining() >= 4; ) {
          change(
              file,
              Byte.toUnsignedInt(changes.get()) % PAGES,
              changes.getChar() % PAGE,
              changes.get(),
              originals);
        }
        use();
      } catch (IndexDamagedException | NewerFormatException e) {
        assertThat(originals).as("only a changed index is refused").isNotEmpty();
      } finally {
        originals.forEach((position, bytes) -> file.write(position, bytes, 0, PAGE));
      }
    }
  }

  /** Page 0 stands for MapDB's own header. */
  private static void change(
      DiskFile file, int page, int offset, byte value, Map<Long, byte[]> originals) {
    long position = page == 0 ? 0 : FIRST_PAGE_AT + (page - 1L) * PAGE;
    byte[] bytes = new byte[PAGE];
    file.read(position, bytes, 0, PAGE);
    originals.putIfAbsent(position, bytes.clone());
    bytes[offset] = value;
    if (page > 0) {
      var crc = new CRC32C();
      crc.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, page));
      crc.update(bytes, Integer.BYTES, PAGE - Integer.BYTES);
      ByteBuffer.wrap(bytes).putInt((int) crc.getValue());
    }
    file.write(position, bytes, 0, PAGE);
  }

  private static void use() {
    try (Index index = Index.open(DISK, DIRECTORY, Index.Safety.SCRATCH, 256)) {
      Tree tree = index.tree(1, 1, 1);
      tree.scan(new long[] {0}, new long[2 * ROWS], ROWS);
      LongStream.range(0, 300).forEach(key -> tree.put(new long[] {key, key}));
      LongStream.range(ROWS / 2, ROWS / 2 + 400).forEach(key -> tree.remove(new long[] {key, 0}));
      tree.clear();
    }
  }
}
